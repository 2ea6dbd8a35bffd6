"""Time `hf-cws` in each format beside a Python loop of rjieba that writes the same format.

Each side is a whole process on one thread, start-up included, that reads a file and writes a file.
Run as a program, this is the peer: `benchmark_command_line.py NAME INPUT OUTPUT`.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

import rjieba
from racing import race

CHARACTERS = 20_000_000  # Enough that start-up is a small part on either side.
PASSES = 3


def _plain(lines: IO[str], output: IO[str]) -> None:
    for line in lines:
        output.write(" ".join(rjieba.cut(line[:-1])) + "\n")


def _search(lines: IO[str], output: IO[str]) -> None:
    for line in lines:
        output.write(" ".join(rjieba.cut_for_search(line[:-1])) + "\n")


def _tags(lines: IO[str], output: IO[str]) -> None:
    for line in lines:
        output.write(" ".join(map("/".join, rjieba.tag(line[:-1]))) + "\n")


def _objects(text: str) -> list[dict[str, Any]]:
    return [{"text": word, "start": start, "end": end} for word, start, end in rjieba.tokenize(text)]


def _json_lines(lines: IO[str], output: IO[str]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for line in lines:
        output.write(encode({"text": line[:-1], "tokens": _objects(line[:-1])}) + "\n")


def _json_field(lines: IO[str], output: IO[str]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for record in map(json.loads, lines):
        record["tokens"] = _objects(record["text"])
        output.write(encode(record) + "\n")


def _conllu(lines: IO[str], output: IO[str]) -> None:
    from hf_cws.sentence_splitting import sentences

    for line_number, line in enumerate(lines, start=1):
        for place, (text, _, _) in enumerate(sentences(line), start=1):
            rows = [
                f"{number}\t{word}\t_\t_\t_\t_\t_\t_\t_\t{'_' if text[end : end + 1].isspace() else 'SpaceAfter=No'}\n"
                for number, (word, _, end) in enumerate([t for t in rjieba.tokenize(text) if not t[0].isspace()], 1)
            ]
            output.write(f"# sent_id = {line_number}-{place}\n# text = {text}\n{''.join(rows)}\n")


def _csv(lines: IO[str], output: IO[str]) -> None:
    rows, writer = csv.reader(lines), csv.writer(output)
    writer.writerow([*next(rows), "tokens"])
    writer.writerows([*row, " ".join(rjieba.cut(row[1]))] for row in rows)


def _parquet(source: IO[str], output: IO[str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table, kind = pq.ParquetFile(source.name), pa.list_(pa.string())
    with pq.ParquetWriter(output.name, table.schema_arrow.append(pa.field("tokens", kind))) as writer:
        for rows in table.iter_batches(16_384, use_threads=False):
            words = [rjieba.cut(text) for text in rows["text"].to_pylist()]
            writer.write_batch(rows.append_column("tokens", pa.array(words, kind)))


# Our arguments, then the kind of input, and the peer.
RACES: dict[str, tuple[str, Callable[[IO[str], IO[str]], None]]] = {
    "segment": ("txt", _plain),
    "segment --search": ("txt", _search),
    "tag": ("txt", _tags),
    "segment --format jsonl": ("txt", _json_lines),
    "segment --format conllu": ("txt", _conllu),
    "segment --field text, JSON Lines": ("jsonl", _json_field),
    "segment --column text, CSV": ("csv", _csv),
    "segment --column text, Parquet": ("parquet", _parquet),
}


def _write_input(texts: list[str], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if path.suffix == ".parquet":
        pq.write_table(pa.table({"id": range(len(texts)), "text": texts}), path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        elif path.suffix == ".jsonl":
            file.writelines(
                json.dumps({"id": n, "text": text}, ensure_ascii=False) + "\n" for n, text in enumerate(texts)
            )
        else:
            file.writelines(f"{text}\n" for text in texts)


def command_line(sentences: list[str]) -> Iterator[dict[str, Any]]:
    for name, (kind, job) in RACES.items():
        characters = CHARACTERS // (4 if job in (_json_lines, _json_field) else 1)  # Those peers take long enough.
        texts = sentences * (characters // sum(map(len, sentences)) + 1)
        with tempfile.TemporaryDirectory() as folder:
            _write_input(texts, Path(folder, f"input.{kind}"))
            source, output = f"{folder}/input.{kind}", f"{folder}/output.{kind}"
            arguments = [*name.partition(",")[0].split(), "--threads", "1", "-i", source, "-o", output]
            ours = partial(subprocess.run, [sys.executable, "-m", "hf_cws", *arguments], check=True)
            peer = partial(subprocess.run, [sys.executable, __file__, name, source, output], check=True)
            ours()  # Compiles what it needs.
            yield race(f"hf-cws {name}", texts, ours, "a Python loop of rjieba", peer, PASSES)


def _run_peer(name: str, source: str, target: str) -> None:
    with Path(source).open(encoding="utf-8") as lines, Path(target).open("w", encoding="utf-8") as output:
        RACES[name][1](lines, output)


if __name__ == "__main__":
    _run_peer(*sys.argv[1:])
