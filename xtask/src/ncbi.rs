//! Assemblies and their annotations from NCBI, by accession.
//!
//! A file is written under a `.part` name, from which an interrupted download goes on, and takes
//! its own name only once its MD5 is the one that NCBI lists. So a cached file is a verified one.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use md5::{Digest, Md5};
use ureq::Agent;
use ureq::tls::TlsConfig;

use crate::experiments::Folders;

/// The ends of the names of an assembly's sequence and annotation, and their names in the cache.
const FILES: [&str; 2] = ["genomic.fna.gz", "genomic.gff.gz"];

/// Requests in a row that may bring no new byte.
const ATTEMPTS: usize = 3;

#[derive(Args)]
pub struct Data {
    /// Genomes of profiles.toml, or accessions [default: every genome]
    #[arg(value_name = "GENOME")]
    genomes: Vec<String>,
    /// NCBI's server, or a mirror of it
    #[arg(
        long,
        value_name = "URL",
        default_value = "https://ftp.ncbi.nlm.nih.gov"
    )]
    server: String,
    #[command(flatten)]
    folders: Folders,
}

impl Data {
    pub fn run(&self) -> Result<()> {
        let known = self.folders.common()?.genome;
        let accessions: Vec<_> = match &self.genomes[..] {
            [] => known
                .values()
                .filter_map(|genome| genome.accession.as_ref())
                .collect(),
            names => names
                .iter()
                .map(|name| {
                    known
                        .get(name)
                        .and_then(|genome| genome.accession.as_ref())
                        .unwrap_or(name)
                })
                .collect(),
        };
        let work = self.folders.work();
        let assemblies = accessions
            .iter()
            .map(|accession| Assembly::new(accession, &work))
            .collect::<Result<Vec<_>>>()?;
        #[allow(
            deprecated,
            reason = "ring lacks only post-quantum key exchange, and these files are public"
        )]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let agent = Agent::config_builder()
            .tls_config(tls.build())
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_recv_response(Some(Duration::from_secs(600)))
            .timeout_recv_body(Some(Duration::from_secs(600)))
            .build()
            .new_agent();
        let mut failed = Vec::new();
        for assembly in assemblies {
            match assembly.fetch(&agent, self.server.trim_end_matches('/')) {
                Ok(()) => println!("{}\t{}", assembly.accession, assembly.folder.display()),
                Err(error) => {
                    eprintln!("{}: {error:#}", assembly.accession);
                    failed.push(assembly.accession);
                }
            }
        }
        ensure!(
            failed.is_empty(),
            "not fetched: {}; experiments use their stand-ins from SNURP_DATA",
            failed.join(", ")
        );
        Ok(())
    }
}

pub struct Assembly<'a> {
    accession: &'a str,
    /// Its place in the cache.
    folder: PathBuf,
}

impl<'a> Assembly<'a> {
    pub fn new(accession: &'a str, work: &Path) -> Result<Self> {
        let is_number =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let numbers = ["GCF_", "GCA_"]
            .iter()
            .find_map(|start| accession.strip_prefix(start)?.split_once('.'));
        ensure!(
            numbers.is_some_and(|(number, version)| number.len() == 9
                && is_number(number)
                && is_number(version)),
            "{accession:?} is neither a genome of profiles.toml nor an accession such as GCF_000001735.4"
        );
        Ok(Self {
            accession,
            folder: work.join("assemblies").join(accession),
        })
    }

    /// Its FASTA and GFF3 files, if both have been fetched.
    pub fn cached(&self) -> Option<[PathBuf; 2]> {
        Some(FILES.map(|name| self.folder.join(name)))
            .filter(|paths| paths.iter().all(|path| path.exists()))
    }

    fn fetch(&self, agent: &Agent, server: &str) -> Result<()> {
        if self.cached().is_some() {
            return Ok(());
        }
        let text = |url: &str| {
            agent
                .get(url)
                .call()
                .and_then(|mut reply| reply.body_mut().read_to_string())
                .with_context(|| url.to_owned())
        };
        // GCF_000001735.4 is in GCF/000/001/735/, in a folder that adds the assembly's name.
        let id = self.accession;
        let parent = format!(
            "{server}/genomes/all/{}/{}/{}/{}/",
            &id[..3],
            &id[4..7],
            &id[7..10],
            &id[10..13]
        );
        let listing = text(&parent)?;
        let mut links = listing
            .split("href=\"")
            .skip(1)
            .filter_map(|rest| rest.split(['"', '/']).next());
        let name = links
            .find(|link| link.starts_with(&format!("{id}_")))
            .with_context(|| format!("{parent} does not list it; check its version"))?;
        let checksums = text(&format!("{parent}{name}/md5checksums.txt"))?;
        fs::create_dir_all(&self.folder).with_context(|| self.folder.display().to_string())?;
        for ending in FILES {
            let file = format!("{name}_{ending}");
            let listed = checksums
                .lines()
                .filter_map(|line| line.split_once(' '))
                .find(|(_, path)| path.trim().trim_start_matches("./") == file);
            let (checksum, _) =
                listed.with_context(|| format!("its md5checksums.txt does not list {file}"))?;
            download(
                agent,
                &format!("{parent}{name}/{file}"),
                checksum,
                &self.folder.join(ending),
            )?;
        }
        Ok(())
    }
}

fn download(agent: &Agent, url: &str, checksum: &str, path: &Path) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    eprintln!("fetching {url}");
    let draft = path.with_added_extension("part");
    let mut file = File::options()
        .create(true)
        .append(true)
        .open(&draft)
        .with_context(|| draft.display().to_string())?;
    file.try_lock()
        .with_context(|| format!("another process is writing {}", draft.display()))?;
    let (mut longest, mut idle) = (file.metadata()?.len(), 0);
    while let Err(error) = append_rest(agent, url, &mut file) {
        let length = file.metadata()?.len();
        (longest, idle) = if length > longest {
            (length, 0)
        } else {
            (longest, idle + 1)
        };
        if idle == ATTEMPTS {
            bail!("{url}: {error:#}; run again to go on from byte {length}");
        }
    }
    let mut hasher = Md5::new();
    io::copy(&mut File::open(&draft)?, &mut hasher)?;
    let found = format!("{:x}", hasher.finalize());
    if !found.eq_ignore_ascii_case(checksum) {
        fs::remove_file(&draft)?;
        bail!(
            "{url} has the MD5 {found}, and not the listed {checksum}; run again to fetch it afresh"
        );
    }
    Ok(fs::rename(&draft, path)?)
}

/// Asks for what the file lacks. A server that ignores the range sends all of it again.
fn append_rest(agent: &Agent, url: &str, file: &mut File) -> Result<()> {
    const PARTIAL: u16 = 206;
    const NOTHING_LEFT: u16 = 416;
    let range = format!("bytes={}-", file.metadata()?.len());
    let mut reply = match agent.get(url).header("Range", range).call() {
        Err(ureq::Error::StatusCode(NOTHING_LEFT)) => return Ok(()),
        reply => reply?,
    };
    if reply.status() != PARTIAL {
        file.set_len(0)?;
    }
    io::copy(&mut reply.body_mut().as_reader(), file)?;
    Ok(())
}
