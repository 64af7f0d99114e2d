# Needs snakemake-executor-plugin-slurm. Add slurm_account and slurm_partition below if your cluster asks for them.
executor: slurm
jobs: 200
latency-wait: 60
rerun-incomplete: true
keep-going: true
default-resources:
  runtime: 60
