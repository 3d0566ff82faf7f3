#!/usr/bin/env python3
"""Estimates the tokens of recorded replies and their prompts, with a public tokenizer.

It needs tokenizers 1.0 or later. A model's own tokenizer, framing and reasoning are not counted.
"""

import argparse
import json
import statistics
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer


def lines_of(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("replies", type=Path)
    parser.add_argument("--tokenizer", default="openai-community/gpt2", help="on Hugging Face")
    given = parser.parse_args()
    tokenizer = Tokenizer.from_pretrained(given.tokenizer).compile()
    replies = {(one["prompt_hash"], one["repetition"]): one for one in lines_of(given.replies)}
    counts = []
    for asked in lines_of(given.prompts):
        reply = replies.get((asked["prompt_hash"], asked["repetition"]))
        if reply is None:
            raise SystemExit(f"{given.replies} has no reply to a prompt of {asked['workload']}")
        counts.append([len(tokenizer.encode(text)) for text in (asked["prompt"], reply["text"])])
    asking, answering = map(statistics.mean, zip(*counts))
    print(f"{len(counts)} requests, of {asking:.0f} tokens in and {answering:.0f} out, on average")


if __name__ == "__main__":
    main()
