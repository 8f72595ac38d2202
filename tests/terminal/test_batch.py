import csv
import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.support.models import Altered

TOY = ("--model", "toy", "--max-new-tokens", 3, "--seed", 1)
PROMPTS = ["The robot ", '  "quoted", he said', "tab\tand\u2028separator", " ", "kočka 🤗"]


def prompts(*lines, name="prompts.txt"):
    Path(name).write_bytes(b"\n".join(line if isinstance(line, bytes) else line.encode() for line in lines))
    return name


def rows(text=None):
    text = Path("out.csv").read_bytes().decode("utf-8-sig") if text is None else text
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_every_combination_gets_a_row_and_each_model_loads_once(antilang, loaded):
    grid = ("--model", "toy,gpt2", "--bottom-k", "1, 5", "--depth", "20,all", "--repeats", 2, "--seed", 7)
    antilang("batch", prompts("This is ", "", "Hello"), *grid, "--max-new-tokens", 3, "--output", "out.csv")
    assert loaded == ["toy", "gpt2"]
    table = pd.read_csv("out.csv")
    assert len(table) == table.groupby(["model", "line", "bottom_k", "depth", "seed"]).ngroups == 32
    assert (set(table.line), set(table.seed), set(table.depth)) == ({1, 3}, {7, 8}, {"20", "all"})

    for row in table[table.model == "openai-community/gpt2"].iloc[::5].itertuples():
        settings = ("--bottom-k", row.bottom_k, "--depth", row.depth, "--seed", row.seed, "--max-new-tokens", 3)
        tokens = antilang("generate", row.prompt, *settings, "--json")["tokens"]
        assert row.token_ids == " ".join(str(token["id"]) for token in tokens)
        assert row.typical_logprob == pytest.approx(sorted(token["logprob"] for token in tokens)[1])


def test_json_lines_hold_what_the_other_commands_print(antilang):
    options = ("--max-new-tokens", 3, "--seed", 1, "--normal", "--top-k", 9)
    antilang("batch", prompts("", "=Hello", "Bye"), *options, "--output", "out.JSONL")
    first, _ = map(json.loads, Path("out.JSONL").read_text().splitlines())
    assert first == {"line": 2} | antilang("generate", "=Hello", *options, "--json")


def test_without_a_seed_every_text_gets_its_own(antilang):
    assert len({row["seed"] for row in rows(antilang("batch", prompts("a", "b"), *TOY[:4], "--repeats", 3))}) == 6


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("piped", [False, True])
def test_prompts_are_kept_exactly_however_the_file_was_saved(antilang, monkeypatch, ending, encoding, piped):
    data = ending.join([*PROMPTS, "", ""]).encode(encoding)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert [row["prompt"] for row in rows(antilang("batch", "-" if piped else prompts(data), *TOY))] == PROMPTS


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_column_saved_by_excel_reads_as_the_plain_file_does(antilang, separator):
    texts = [*PROMPTS, "one, two", "three; four"]
    with Path("sheet.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([text] for text in [*texts, ""])
    assert antilang("batch", "sheet.csv", *TOY) == antilang("batch", prompts(*texts), *TOY)


def test_a_cell_with_line_breaks_is_one_prompt(antilang):
    file = prompts('"Dear Sir,', "", 'I say ""no""', 'to it"', 'a 5" nail', "\ufefflast", name="sheet.csv")
    found = [(row["line"], row["prompt"]) for row in rows(antilang("batch", file, *TOY))]
    assert found == [("1", 'Dear Sir,\n\nI say "no"\nto it'), ("5", 'a 5" nail'), ("6", "last")]


@pytest.mark.parametrize("lines", [("id,prompt", '1,"a', 'b"'), ("one;", "two;")])
def test_a_table_of_several_columns_is_not_taken_for_prompts(antilang, lines):
    assert "several columns" in antilang("batch", prompts(*lines, name="table.csv"), *TOY, status=2)


def test_printed_rows_are_utf8_in_any_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command = [sys.executable, "-m", "bot", "batch", prompts("kočka"), "--model", "toy"]
    assert rows(subprocess.run(command, capture_output=True, check=True).stdout.decode())[0]["prompt"] == "kočka"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32"])
def test_a_file_in_another_encoding_is_refused_whole_and_old_results_stay(antilang, encoding):
    Path("out.csv").write_text("old")
    said = antilang("batch", prompts("one\ntwo".encode(encoding)), *TOY, "--output", "out.csv", status=2)
    assert (said.count("not UTF-8"), Path("out.csv").read_text()) == (1, "old")


def test_a_bad_line_is_reported_once_by_its_number_and_loses_no_other(antilang):
    file = prompts("one", "café".encode("cp1252"), "", "a " * 1030, '"open', "six", name="prompts.csv")
    said = antilang("batch", file, *TOY, "--repeats", 2, "--output", "out.csv", status=2)
    for problem in ("Line 2: It is not UTF-8", "Line 4: This text is 1,030 tokens", "Line 5: It is not one whole"):
        assert said.count(problem) == 1
    assert [(row["line"], row["prompt"]) for row in rows()] == [("1", "one")] * 2 + [("6", "six")] * 2


def test_a_model_or_a_setting_that_cannot_run_loses_no_other(antilang):
    grid = ("--model", "./absent,toy", "--bottom-k", "9999,2")
    said = antilang("batch", prompts("a", "b"), *grid, "--output", "out.csv", status=2)
    assert (said.count("no model folder ./absent"), said.count("bottom_k must be")) == (1, 1)
    assert [row["bottom_k"] for row in rows()] == ["2", "2"]


def test_cells_stay_text_in_a_spreadsheet_and_in_a_terminal(antilang, monkeypatch):
    monkeypatch.setattr("antilang.generation.Generation.text", "=cmd\0\x1b[2J")
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " \t=1", "'=1"]
    found = rows(antilang("batch", prompts(*formulas, "'Tis", "a=b"), *TOY))
    assert [row["prompt"] for row in found] == [*(f"'{each}" for each in formulas), "'Tis", "a=b"]
    assert found[0]["text"] == "'=cmd‹00›‹1B›[2J"
    assert all(float(row["mean_logprob"]) <= 0 for row in found)


def test_prompts_run_in_full_batches_and_are_written_as_they_finish(antilang, monkeypatch):
    model, lines_at_each_step = Altered(), []

    def forward(contexts, forward=model.forward):
        lines_at_each_step.append(len(rows()) if Path("out.csv").exists() else 0)
        return forward(contexts)

    model.forward = forward
    monkeypatch.setattr("antilang.language_model.load_model", lambda *_: model)
    antilang("batch", prompts(*["The robot"] * 96), *TOY, "--output", "out.csv")
    assert [len(batch) for batch in model.batches] == [32] * 9
    assert lines_at_each_step == [0] * 3 + [32] * 3 + [64] * 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--output", "out.xlsx"], "end in .csv or .jsonl"),
        (["--output", "out.csv", "--json"], "end in .jsonl"),
        (["--output", "prompts.csv"], "would replace it"),
        (["--output", "no/such.csv"], "folder that exists"),
        (["--output", "full.csv"], "Cannot write full.csv: No space left"),
        (["--seed", -1], "seeds must be"),
        (["--temperature", 1], "Add --normal"),
    ],
)
def test_bad_options_are_named(antilang, options, cause):
    Path("full.csv").symlink_to("/dev/full")
    assert cause in antilang("batch", prompts("a", name="prompts.csv"), *TOY, *options, status=2)
    assert Path("prompts.csv").read_text() == "a"


def test_a_missing_or_empty_file_is_named(antilang):
    assert "absent.txt: No such file" in antilang("batch", "absent.txt", status=2)
    assert "no prompts" in antilang("batch", prompts("", ""), status=2)


def test_a_thousands_separator_is_not_taken_for_a_list(antilang, capsys):
    with pytest.raises(SystemExit):
        antilang("batch", "-", "--depth", "5,000")
    assert "no comma in it" in capsys.readouterr().err


ENDLESS = [sys.executable, "-m", "bot", "batch", "prompts.txt", "--model", "toy", "--repeats", "1000000"]


def test_ctrl_c_keeps_whole_rows_and_says_how_many():
    prompts("The robot")
    with subprocess.Popen([*ENDLESS, "--output", "out.csv"], stderr=subprocess.PIPE, text=True) as process:
        while not Path("out.csv").exists() or Path("out.csv").stat().st_size < 10_000:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.05)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, "Traceback" in said) == (130, False)
    assert "/1000000" in said
    assert "Stopped. Wrote " in said
    assert {len(row["token_ids"].split()) for row in rows()} == {50}


def test_it_stops_when_its_reader_has_enough():
    prompts("The robot")
    with subprocess.Popen(ENDLESS, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.readline().startswith(b'"line","prompt"')
        process.stdout.close()
        assert process.wait(60) == 0


def test_the_prompts_are_not_replaced_when_they_come_through_standard_input():
    with Path(prompts("a", name="out.csv")).open() as file:
        command = [sys.executable, "-m", "bot", "batch", "-", "--model", "toy", "--output", "out.csv"]
        assert subprocess.run(command, stdin=file, capture_output=True, check=False).returncode == 2
    assert Path("out.csv").read_text() == "a"
