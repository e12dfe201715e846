"""The public corpora as clean texts under the starter library's domain names."""

import json
import lzma
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

HAN = "\u4e00-\u9fff"

# A label that is missing here is too mixed to use.
LABELS: dict[str, dict[str, str]] = {
    "fudan": {"mine": "mining"},
    "titles": {
        "education": "education",
        "entertainment": "entertainment",
        "finance": "economy",
        "game": "games",
        "politics": "politics",
        "realty": "real-estate",
        "science": "computer",
        "sports": "sports",
        "stocks": "economy",
    },
    "bbc": {
        "business": "economy",
        "entertainment": "entertainment",
        "politics": "politics",
        "sport": "sports",
        "tech": "computer",
    },
    "newsgroups": {
        "comp.": "computer",
        "sci.crypt": "computer",
        "sci.electronics": "electronics",
        "sci.med": "medical",
        "sci.space": "space",
        "rec.autos": "transport",
        "rec.motorcycles": "transport",
        "rec.sport.": "sports",
        "talk.politics.": "politics",
        "soc.religion.": "religion",
        "talk.religion.": "religion",
        "alt.atheism": "religion",
    },
}
# Many Fudan articles name their journal's subject heading, which is more accurate than the directory.
FUDAN_SUBJECTS = {
    "体育": "sports",
    "教育|教学|学校": "education",
    "文学": "literature",
    "艺术|戏剧|音乐": "art",
    "哲学|伦理": "philosophy",
    "法学": "law",
    "农业": "agriculture",
    "经济(?!史)|金融|财政|证券|会计|贸易|营销|企业管理": "economy",
    "史": "history",
    "政治|外交|共产|社会主义": "politics",
}


@dataclass(frozen=True)
class Text:
    """`domain` is None where the corpus's label names none of the library's."""

    domain: str | None
    text: str


def clean_fudan(label: str, text: str) -> Text:
    text = unicodedata.normalize("NFKC", text)
    domain: str | None = LABELS["fudan"].get(label, label)
    if subject := re.search(r"【分\s*类\s*名】(.*)", text):
        named = (name for pattern, name in FUDAN_SUBJECTS.items() if re.search(pattern, subject[1]))
        domain = next(named, None)
    # Removes the headers, which leak the label and do not occur in users' texts.
    parts = re.split(r"【\s*正\s*文\s*】|摘\s*要", text, maxsplit=1)
    text = re.split(r"参\s*考\s*文\s*献", parts[-1])[0]
    text = re.sub(rf"(?<=[{HAN}\W])\s+(?=[{HAN}])|(?<=[{HAN}])\s+", "", text)
    text = re.sub(r"新华社.{0,14}?电|\((记者|通讯员|完).{0,20}?\)|本报讯|【.{0,8}?】|发信[人站].*", " ", text)
    return Text(domain, re.sub("关键词|主题词|分类号|文献标识码|文章编号|收稿日期|作者单位|作者简介", " ", text))


def clean_newsgroups(label: str, text: str) -> Text:
    body = re.split(r"\n--+ *\n", text.partition("\n\n")[2])[0]
    quoted = re.compile(r"^\s*\w{0,4}[>|:}#]|writes:|wrote:|^In article|@")
    domain = next((name for start, name in LABELS["newsgroups"].items() if label.startswith(start)), None)
    return Text(domain, "\n".join(line for line in body.splitlines() if not quoted.search(line)))


def read(corpora: Path, source: str, parts: tuple[str, ...]) -> Iterator[Text]:
    cleaners: dict[str, Callable[[str, str], Text]] = {"fudan": clean_fudan, "newsgroups": clean_newsgroups}
    clean = cleaners.get(source, lambda label, text: Text(LABELS[source].get(label), text))
    texts = []
    for part in parts:
        with lzma.open(corpora / f"{source}.{part}.jsonl.xz", "rt", encoding="utf-8") as lines:
            texts += [clean(row["label"], row["text"]) for row in map(json.loads, lines)]
    # Removes lines that recur, such as signatures and boilerplate.
    copies = Counter(line for item in texts for line in {line.strip() for line in item.text.splitlines()})
    for item in texts:
        text = "\n".join(line for line in item.text.splitlines() if copies[line.strip()] < 3)
        # Removes addresses and numbers.
        text = re.sub(r"[\w.+-]*[@!][\w.-]+|\w+(?:[._:]\w+)+|\b\d+(?:,\d+)*\b", " ", text, flags=re.ASCII)
        if text.strip():
            yield Text(item.domain, text)
