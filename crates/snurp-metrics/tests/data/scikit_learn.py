"""Prints scikit_learn.json: seeded cases full of ties, with scikit-learn's measures of each."""

import json

import numpy as np
from sklearn import metrics


def case(seed: int, items: int, classes: int, levels: int) -> dict[str, object]:
    rng = np.random.default_rng(seed)
    labels = np.concatenate([np.arange(classes), rng.integers(classes, size=items - classes)])
    truth = np.eye(classes, dtype=int)[labels]
    raw = rng.random((items, classes)) + 0.4 * truth
    scores = np.round(raw / raw.sum(axis=1, keepdims=True) * levels) / levels
    predicted = scores.argmax(axis=1)
    precision, sensitivity, f1, _ = metrics.precision_recall_fscore_support(labels, predicted)
    counts = metrics.multilabel_confusion_matrix(labels, predicted)
    false_rate, true_rate, _ = metrics.roc_curve(truth[:, 0], scores[:, 0], drop_intermediate=False)
    curve_precision, curve_recall, _ = metrics.precision_recall_curve(truth[:, 0], scores[:, 0])

    def areas(measure) -> list[float]:  # each class, then the macro and micro averages
        averages = [measure(truth, scores, average=average) for average in ("macro", "micro")]
        return [*measure(truth, scores, average=None), *averages]

    return {
        "labels": labels.tolist(),
        "probabilities": scores.ravel().tolist(),
        "counts": metrics.confusion_matrix(labels, predicted).tolist(),
        "accuracy": metrics.accuracy_score(labels, predicted),
        "precision": precision.tolist(),
        "sensitivity": sensitivity.tolist(),
        "specificity": (counts[:, 0, 0] / counts[:, 0].sum(axis=1)).tolist(),
        "f1": f1.tolist(),
        "roc_auc": areas(metrics.roc_auc_score),
        "pr_auc": areas(metrics.average_precision_score),
        "roc": np.column_stack([false_rate, true_rate]).ravel().tolist(),
        "pr": np.column_stack([curve_recall, curve_precision])[::-1].ravel().tolist(),
    }


if __name__ == "__main__":
    cases = [case(1, 12, 2, 4), case(2, 80, 2, 16), case(3, 60, 3, 4), case(4, 90, 3, 32)]
    print("[\n" + ",\n".join(json.dumps(one) for one in cases) + "\n]")
