import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from bot.cli import main


def test_the_original_experiment_gives_json_text_and_an_image(antilang):
    result = antilang("generate", "This is ", "--seed", 1, "--json", "--output", "output.txt", "--image", "map.png")
    assert (result["model"], result["prompt_ids"], result["seed"]) == ("openai-community/gpt2", [1212, 318, 220], 1)
    assert result["settings"] == {"bottom_k": 5, "max_new_tokens": 50}
    assert len(result["tokens"]) == 50
    for token in result["tokens"]:
        assert token["unlikeliest"][token["rank_from_bottom"] - 1]["id"] == token["id"]
        assert token["rank"] == 50258 - token["rank_from_bottom"]
        assert 0 <= token["undertrained_distance"] < 1
    assert Path("output.txt").read_bytes().decode() == "This is " + result["text"]
    assert Image.open("map.png").width == 1000


def test_each_half_of_a_comparison_replays_alone(antilang):
    options = ("Hello", "--seed", 4, "--max-new-tokens", 4, "--json")
    both = antilang("compare", *options, "--top-k", 9, "--bottom-k", 7)
    assert both == {
        "normal": antilang("generate", *options, "--normal", "--top-k", 9),
        "antilang": antilang("generate", *options, "--bottom-k", 7),
    }


def test_tokens_are_coloured_and_a_control_character_stays_text(antilang, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLORTERM", "truecolor")
    out = antilang("compare", "[red]\x1b]0;x\x07 The robot", "--model", "toy", "--max-new-tokens", 3)
    assert out.count("[red]‹1B›]0;x‹07› The robot") == 2
    assert out.count("48;2;") == 6


def test_an_empty_prompt_starts_from_the_end_of_text(antilang):
    assert antilang("generate", "", "--max-new-tokens", 1, "--json")["prompt_ids"] == [50256]


def test_a_lone_surrogate_is_replaced(antilang):
    assert antilang("generate", "a\udcff", "--model", "toy", "--json")["prompt"] == "a\ufffd"


def test_scoring_text_and_ids_agree(antilang):
    by_text = antilang("score", " much", "--prompt", "Thank you very", "--json")
    assert by_text == antilang("score", "--ids", "881", "--prompt", "Thank you very", "--json")
    assert by_text["tokens"][0]["rank"] == 1
    assert "Most surprising: zebra, never" in antilang("score", "the zebra", "--model", "toy")


def test_analyse_sorts_the_published_sample(antilang, sample):
    options = ("score", "--ids", ",".join(map(str, sample["token_ids"][:30])), "--prompt", "This is ", "--analyse")
    found = antilang(*options, "--json")["analysis"]
    assert sum(found["sources"].values()) + found["unlabelled"] == pytest.approx(1)
    assert all(part in antilang(*options) for part in ("Online shops", "Unlabelled", "candidates", "not as proof"))
    assert "nothing to analyse" in antilang("generate", "The", "--model", "toy", "--analyse")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["generate", "🤗" * 400], "1,200 tokens long, and gpt2 can hold 1,024"),
        (["generate", "🤗" * 340], "at most 4 new tokens"),
        (["generate", "x" * 2**21], "2,097,152 characters"),
        (["generate", "x", "--bottom-k", 50258], "between 1 and 50,257"),
        (["generate", "x", "--bottom-k", 0], "between 1 and 50,257"),
        (["generate", "x", "--max-new-tokens", 1024], "between 1 and 1,023"),
        (["generate", "x", "--seed", 2**63], "seed must be between"),
        (["generate", "x", "--temperature", 1], "Add --normal"),
        (["compare", "x", "--temperature", "nan"], "temperature must be"),
        (["compare", "x", "--top-p", 1.5], "top_p must be"),
        (["generate", "x", "--output", "no/such.txt"], "folder that exists"),
        (["generate", "x", "--config", "absent.toml"], "Cannot read absent.toml"),
        (["score", ""], "no text"),
        (["score", "--ids", "1;2"], "whole numbers"),
        (["score", "-", "--prompt", "-"], "Only one"),
        (["compare", "x", "--versus", "gpt2"], "another name"),
        (["generate", "x", "--depth", 0], "depth must be"),
        (["generate", "x", "--depth", 5, "--normal"], "Leave out --normal"),
        (["token", "antilang"], "ant (415), il (346), ang (648). Pick one by its id"),
        (["token", ""], "no text"),
        (["token", "--id", -1], "0 to 50256"),
        (["score", "--ids", "50257"], "0 to 50256"),
        (["backup", "copy.db"], "no database"),
        (["run"], "Reset Token"),
    ],
)
def test_bad_input_is_named(antilang, arguments, cause):
    assert cause in antilang(*arguments, status=2)


@pytest.mark.parametrize("option", ["--output", "--image", "--config"])
def test_a_file_name_that_is_too_long_is_named(antilang, option):
    assert "File name too long" in antilang("generate", "The", "--model", "toy", option, "x" * 300, status=2)


def test_a_huge_report_number_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["reports", "--remove", "9" * 30])
    assert "at most 19 digits" in capsys.readouterr().err


COMMAND = [sys.executable, "-m", "bot", "generate", "The robot", "--output", "out.txt"]


@pytest.mark.parametrize("form", [[], ["--json"]])
@pytest.mark.parametrize("failure", ["closed pipe", "full disk"])
def test_the_output_file_is_saved_whatever_becomes_of_standard_output(form, failure):
    reading, writing = os.pipe()
    os.close(reading)
    with Path("/dev/full").open("w") as full, os.fdopen(writing, "w") as closed:
        stdout = full if failure == "full disk" else closed
        command = [*COMMAND, "--model", "toy", *form]
        done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, check=False)
    told = (2, "Cannot use standard output: No space left on device.\n") if failure == "full disk" else (0, "")
    assert (done.returncode, done.stderr) == told
    assert len(Path("out.txt").read_text().split()) > 30


@pytest.mark.parametrize("importing", ["pydantic", "torch"])
def test_an_early_ctrl_c_ends_it_quietly(importing):
    with subprocess.Popen([COMMAND[0], "-X", "importtime", *COMMAND[1:]], stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if importing in line)
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert (process.returncode, "Traceback" in rest) == (130, False)


def test_depth_and_descent_have_the_usual_options(antilang):
    options = ("Hello", "--seed", 1, "--max-new-tokens", 3, "--json")
    assert all(15 <= token["rank"] <= 20 for token in antilang("generate", *options, "--depth", 20)["tokens"])
    assert antilang("generate", *options, "--depth", "all") == antilang("generate", *options)
    assert antilang("compare", *options, "--depth", 9)["antilang"]["settings"]["depth"] == 9
    first, _, last = antilang("descend", *options, "--bottom-k", 1)["tokens"]
    assert (first["rank"], last["rank_from_bottom"]) == (3, 1)
    assert len(antilang("descend", "The", "--model", "toy", "--json")["tokens"]) == 40


def test_a_token_is_found_by_its_text_or_its_id(antilang):
    found = antilang("token", "--id", 30898, "--json")
    assert found == antilang("token", "embedreportprint", "--json")
    assert (found["text"], found["glitch"], found["repeat_probability"] < 0.01) == ("embedreportprint", True, True)
    assert found["undertrained_distance"] < 0.01
    assert " cats" in [other["text"] for other in antilang("token", " cat", "--json")["neighbours"]]
    assert "An ordinary token." in antilang("token", " cat")


def test_versus_compares_two_models(antilang):
    both = antilang("compare", "The robot", "--model", "toy", "--versus", "gpt2", "--max-new-tokens", 2, "--json")
    assert [(name, each["model"]) for name, each in both.items()] == [
        ("antilang", "toy"),
        ("versus", "openai-community/gpt2"),
    ]
    out = antilang("compare", "The robot", "--model", "toy", "--versus", "gpt2", "--max-new-tokens", 2)
    assert [line for line in out.splitlines() if line.isupper()] == ["TOY", "GPT2"]


def test_the_bots_limits_for_members_do_not_apply(antilang):
    Path("config.toml").write_text("max_prompt_chars = 10\nmax_new_tokens = 2")
    assert antilang("generate", "A sentence. " * 200, "--max-new-tokens", 3, "--json")["prompt"] == "A sentence. " * 200
    assert len(antilang("generate", "The", "--model", "toy", "--max-new-tokens", 400, "--json")["tokens"]) == 400


@pytest.mark.parametrize(
    ("arguments", "piped", "typed"),
    [
        (["generate", "-", "--seed", 1, "--max-new-tokens", 2], b"This is \n", "This is "),
        (["compare", "-", "--seed", 1, "--max-new-tokens", 2], b"\xef\xbb\xbfone\r\ntwo\r\n", "one\ntwo"),
        (["descend", "-", "--seed", 1, "--max-new-tokens", 2], "café\n\n".encode(), "café\n"),
        (["score", "-"], b"Hello there", "Hello there"),
        (["score", " much", "--prompt", "-"], b"Thank you very\n", "Thank you very"),
        (["score", "--ids", "-"], b"[1, 2]\n", "1,2"),
        (["token", "-"], b"-", "-"),
    ],
)
def test_a_dash_reads_standard_input_without_its_last_line_ending(antilang, monkeypatch, arguments, piped, typed):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped)))
    direct = ["token", "--id", 12] if typed == "-" else [typed if each == "-" else each for each in arguments]
    assert antilang(*arguments, "--json") == antilang(*direct, "--json")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_standard_input_in_another_encoding_is_named(antilang, monkeypatch, encoding):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("café".encode(encoding))))
    assert "not UTF-8" in antilang("generate", "-", status=2)
