#!/usr/bin/env python3
"""Make meaning/table.bin from sentence encoders on huggingface.co. README.md has the recipe and the layout.

Needs: pip install jieba numpy torch transformers wordfreq, and Debian's wamerican.
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path
from typing import TypeAlias

import jieba
import numpy as np
import torch
import wordfreq
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

Vectors: TypeAlias = NDArray[np.float32]

# Each encoder's name, and the number of its principal axes that are used.
BILINGUAL = {"paraphrase-multilingual-MiniLM-L12-v2": 370, "paraphrase-multilingual-mpnet-base-v2": 512}
ENGLISH = ("all-MiniLM-L12-v2", 370)
ENGLISH_WORDS, CHINESE_WORDS = 48_000, 52_000
# A word with this relative frequency has weight 0.5.
HALF_WEIGHT_FREQUENCY = 5e-4
ENGLISH_WEIGHT = 1.5
TRANSLATIONS, TRANSLATION_CANDIDATES = 4, 30_000
WORKING_AXES, DIMENSIONS = 400, 256
# These must match embedding/table.rs and text/key.rs in crates/core/src.
SLOT_COUNT, LENGTH_BITS = 160_000, 14
KEY_SEEDS = (0x243F6A8885A308D3, 0x13198A2E03707344)


def load_vocabulary() -> tuple[list[str], list[str], Vectors]:
    """The English words, the Chinese words and characters, and each one's share of running text."""
    most_frequent = wordfreq.top_n_list("en", 70_000, "large")
    # wordfreq writes every longer number as zeros.
    english = [word for word in most_frequent if re.fullmatch("[a-z][a-z0-9]{0,15}|[0-9][a-z]{1,2}", word)]
    english = [word for word in english if "00" not in word][:ENGLISH_WORDS]
    most_frequent = wordfreq.top_n_list("zh", 90_000, "large")
    chinese = [word for word in most_frequent if re.fullmatch("[\u4e00-\u9fff]{1,5}", word)][:CHINESE_WORDS]
    chinese += sorted({character for word in chinese for character in word} - set(chinese))
    frequencies = [
        wordfreq.get_frequency_dict(language, "large").get(word, 1e-7)
        for language, words in (("en", english), ("zh", chinese))
        for word in words
    ]
    return english, chinese, np.array(frequencies, np.float32)


def encode(name: str, words: list[str], cache: Path) -> Vectors:
    """Encode each word separately, with mean pooling."""
    if not (file := cache / f"{name}.npy").exists():
        tokens = AutoTokenizer.from_pretrained(f"sentence-transformers/{name}")(words)["input_ids"]
        model = AutoModel.from_pretrained(f"sentence-transformers/{name}").to(torch.bfloat16).eval()
        vectors, by_length = np.zeros((len(words), model.config.hidden_size), np.float32), defaultdict(list)
        for index, ids in enumerate(tokens):
            by_length[len(ids)].append(index)
        with torch.inference_mode():
            for group in by_length.values():
                for batch in (group[start : start + 256] for start in range(0, len(group), 256)):
                    states = model(input_ids=torch.tensor([tokens[index] for index in batch])).last_hidden_state
                    vectors[batch] = states.float().mean(1).numpy()
        np.save(file, vectors)
    return np.asarray(np.load(file), np.float32)


def compute_weights(frequencies: Vectors) -> Vectors:
    return np.asarray(HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + frequencies), np.float32)


def centre_by_language(vectors: Vectors, frequencies: Vectors, english: int) -> Vectors:
    """Subtract each language's mean, which would otherwise dominate the vectors."""
    languages = zip(
        np.split(vectors, [english]), np.split(frequencies * compute_weights(frequencies), [english]), strict=True
    )
    return np.vstack([part - np.average(part, 0, uses) for part, uses in languages if len(part)])


def compute_rms_norm(vectors: Vectors) -> float:
    return float(np.sqrt((vectors**2).sum(1).mean()))


def project(vectors: Vectors, axes: int, whitening: float = 0.0) -> Vectors:
    """Project on the first `axes` principal axes, each divided by its variance to the power `whitening`."""
    variances, directions = np.linalg.eigh(vectors.T @ vectors)
    coordinates = vectors @ (directions[:, ::-1][:, :axes] / variances[::-1][:axes] ** whitening)
    return np.asarray(coordinates / compute_rms_norm(coordinates), np.float32)


def average_translations(chinese: Vectors, english: Vectors, targets: Vectors) -> Vectors:
    """For each Chinese word, the `targets` of its nearest English words, by their squared cosines."""
    chinese, english = (part / np.linalg.norm(part, axis=1, keepdims=True) for part in (chinese, english))
    blocks = []
    for block in np.array_split(chinese, 30):
        cosines = block @ english[:TRANSLATION_CANDIDATES].T
        nearest = np.argpartition(cosines, -TRANSLATIONS)[:, -TRANSLATIONS:]
        parts = np.take_along_axis(cosines, nearest, 1).clip(0) ** 2 / TRANSLATIONS
        blocks.append(np.einsum("ij,ijk->ik", parts, targets[nearest]))
    return np.vstack(blocks)


def distil(english: list[str], chinese: list[str], frequencies: Vectors, cache: Path) -> Vectors:
    def encode_and_project(name: str, axes: int, words: list[str]) -> Vectors:
        return project(
            centre_by_language(encode(name, words, cache), frequencies[: len(words)], len(english)), axes, 0.25
        )

    both = np.hstack([encode_and_project(name, axes, english + chinese) for name, axes in BILINGUAL.items()])
    en, zh = np.split(project(both, WORKING_AXES), [len(english)])
    # The monolingual encoder is more accurate for English. It is aligned by orthogonal Procrustes, and added.
    monolingual = encode_and_project(*ENGLISH, english)
    left, _, right = np.linalg.svd(monolingual.T @ en, full_matrices=False)
    refined_en = en + ENGLISH_WEIGHT * monolingual @ (left @ right)
    refined_en *= compute_rms_norm(en) / compute_rms_norm(refined_en)
    # Shifts each Chinese word by its translations, to keep the languages aligned.
    refined_zh = zh + average_translations(zh, en, refined_en)
    refined_zh *= compute_rms_norm(zh) / compute_rms_norm(refined_zh)
    vectors = project(centre_by_language(np.vstack([refined_en, refined_zh]), frequencies, len(english)), DIMENSIONS)
    return vectors * compute_weights(frequencies)[:, None]


def load_common_words(dictionary: Path) -> set[str]:
    """Words that a dictionary lists, but not also as a name."""
    listed = dictionary.read_text(encoding="utf-8").split()
    english = {word for word in listed if word.islower()} - {word.lower() for word in listed if word.istitle()}
    entries = map(str.split, Path(jieba.__file__).with_name("dict.txt").read_text(encoding="utf-8").splitlines())
    return english | {
        word for word, _, tag in entries if tag[:2] not in ("nr", "ns", "nt", "nz") and not word.isascii()
    }


def compute_key(word: str) -> int:
    high, low = divmod(int.from_bytes(word.encode(), "little"), 2**64)
    high, low = divmod((low ^ KEY_SEEDS[0]) * (high ^ KEY_SEEDS[1]), 2**64)
    return high ^ low


def encode_table(words: list[str], vectors: Vectors, common: set[str]) -> bytes:
    # A random rotation equalises the variance of the components, for uniform 2-bit quantisation.
    rotated = vectors @ np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))[0]
    lengths = np.linalg.norm(rotated, axis=1)
    steps = np.floor(rotated / lengths[:, None] * np.sqrt(DIMENSIONS)).clip(-2, 1)
    lengths /= np.linalg.norm(steps + 0.5, axis=1)
    lengths = np.round(lengths / lengths.max() * (2**LENGTH_BITS - 1)).clip(1)
    lanes = (steps + 2).astype(np.uint32).reshape(-1, 16, 16) << 2 * np.arange(16, dtype=np.uint32)[:, None]
    slots = [0] * SLOT_COUNT
    for row, word in enumerate(words):
        slot_hash, check = divmod(compute_key(word), 2**32)
        index = slot_hash * SLOT_COUNT >> 32
        while slots[index]:
            index = (index + 1) % SLOT_COUNT
        slots[index] = check << 32 | (word in common) << 31 | row << LENGTH_BITS | int(lengths[row])
    return np.array(slots, "<u8").tobytes() + bytes(lanes.sum(1).astype("<u4").tobytes())


def main() -> None:
    here = Path(__file__).resolve().parent
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", type=Path, default=here.parent / "target/encoded", help="for the encoders' vectors")
    parser.add_argument("--dictionary", type=Path, default="/usr/share/dict/american-english", help="SCOWL's word list")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    english, chinese, frequencies = load_vocabulary()
    vectors = distil(english, chinese, frequencies, arguments.cache)
    (here / "table.bin").write_bytes(encode_table(english + chinese, vectors, load_common_words(arguments.dictionary)))


if __name__ == "__main__":
    main()
