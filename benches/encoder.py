"""A transformer as a peer: a sentence encoder with a linear head. encoder.py TASK... prints a JSON line for each.

A task with `domains.txt` has no examples, and each text goes to the nearest name. `classify_s` is the time
to encode a test set when it is first seen.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.svm import LinearSVC
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The model's maximum sequence length in training.
MAX_TOKENS = 128
BATCH_SIZE = 64


class Encoder:
    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL)
        # bfloat16 is twice as fast where the processor supports it, with equal accuracy.
        kind = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        self.model = AutoModel.from_pretrained(MODEL).to(kind).eval()
        self.cache: dict[str, Any] = {}

    def __call__(self, texts: list[str]) -> Any:
        new = sorted(set(texts) - set(self.cache), key=len)
        for batch in (new[start : start + BATCH_SIZE] for start in range(0, len(new), BATCH_SIZE)):
            starts = [text[: 16 * MAX_TOKENS] for text in batch]
            tokens = self.tokenizer(starts, truncation=True, max_length=MAX_TOKENS, padding=True, return_tensors="pt")
            with torch.inference_mode():
                sums = (self.model(**tokens).last_hidden_state.float() * tokens["attention_mask"][..., None]).sum(1)
            self.cache.update(zip(batch, torch.nn.functional.normalize(sums).numpy(), strict=True))
        return np.array([self.cache[text] for text in texts])


def read_examples(path: Path) -> tuple[list[str], list[str]]:
    rows = [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []
    return [row["text"] for row in rows], [row.get("label", "") for row in rows]


def evaluate_task(encode: Encoder, task: Path) -> dict[str, float]:
    texts, labels = read_examples(task / "test.jsonl")
    start = time.perf_counter()
    vectors, truth = encode(texts), np.array(labels)
    metrics = {"classify_s": time.perf_counter() - start}
    if (task / "domains.txt").exists():
        lines = (task / "domains.txt").read_text(encoding="utf-8").splitlines()
        classes = np.array([line.split(":")[0] for line in lines])
        scores = vectors @ encode([line.replace("_", " ").replace(".", " ") for line in lines]).T
    else:
        (texts, labels), (background_texts, background_labels) = (
            read_examples(task / "train.jsonl"),
            read_examples(task / "background.jsonl"),
        )
        head = LinearSVC(class_weight="balanced").fit(encode(texts + background_texts), labels + background_labels)
        scores = head.decision_function(vectors)
        scores = np.c_[-scores, scores] if scores.ndim == 1 else scores
        classes, scores = head.classes_[head.classes_ != ""], scores[:, head.classes_ != ""]
    known, nearest = np.isin(truth, classes), classes[scores.argmax(1)]
    metrics["accuracy"] = float((truth == nearest)[known].mean())
    metrics["macro_f1"] = float(f1_score(truth[known], nearest[known], average="macro"))
    return metrics if known.all() else metrics | {"auroc": float(roc_auc_score(known, scores.max(1)))}


if __name__ == "__main__":
    encoder = Encoder()
    for directory in sys.argv[1:]:
        print(json.dumps(evaluate_task(encoder, Path(directory))), flush=True)
