import json

import pytest

from gateway.bench.results import ResultWriter, read_results
from gateway.errors import GatewayError
from tests.report.sample_calls import VERSION_1, miss, stop

LEAST = {"should_interrupt": True, "tts_stopped": True}
GOOD = json.dumps(LEAST)


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "other.jsonl"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_results([path])

    return read


def records():
    return [json.loads(line) for line in VERSION_1.read_bytes().splitlines()]


def test_a_version_1_file_opens_whole():
    results = read_results([VERSION_1])
    assert [each.model_dump(exclude_unset=True) for each in results] == records()
    assert {key for each in results for key in each.model_extra} == {"scenario"}
    assert results[0].audio_path == VERSION_1.parent / "audio/c1.wav"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\r\n", "\r", "\n \n"])
def test_files_as_other_systems_save_them(read, encoding, newline):
    content = VERSION_1.read_text("utf-8").replace("\n", newline).encode(encoding)
    assert [each.model_dump(exclude_unset=True) for each in read(content)] == records()


def test_joined_files_and_a_line_separator_in_text(read):
    line = json.dumps(LEAST | {"kind": "a\u2028b"}, ensure_ascii=False) + "\n"
    assert [each.kind for each in read(line.encode("utf-8-sig") * 2)] == ["a\u2028b"] * 2


@pytest.mark.parametrize(
    ("field", "given", "meant"),
    [
        *(("tts_stopped", no, False) for no in ("false", "FALSE", " False ", "0", "no", 0, 0.0)),
        *(("should_interrupt", yes, True) for yes in ("true", "1", 1)),
        *(("tts_stopped_at", nothing, None) for nothing in (None, "", "NaN", "null", float("nan"))),
        *(("error", nothing, None) for nothing in ("", False, 0, "None", float("nan"))),
        ("error", {"code": 486}, '{"code": 486}'),
        ("state_recovered", float("nan"), None),
        ("tts_stopped_at", "12.5", 12.5),
        ("tts_stopped_at", "1970-01-01T01:00:02.5+01:00", 2.5),
        ("call_id", 7, "7"),
        ("actual_action", "NONE", "NONE"),
        ("problems", None, []),
        ("version", None, None),
    ],
)
def test_values_as_other_tools_write_them(read, field, given, meant):
    assert getattr(read(json.dumps(LEAST | {field: given}))[0], field) == meant


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("oops", "not valid JSON"),
        (GOOD[:-5], "not valid JSON"),
        (f"[{GOOD}]", "expected one JSON object a line"),
        ('{"tts_stopped": true}', "should_interrupt is missing"),
        ('{"should_interrupt": true}', "tts_stopped must be true or false"),
        ('{"version": 2}', "this record has version 2"),
        (json.dumps(LEAST | {"should_interrupt": None}), "should_interrupt must be true or false, but is null"),
        (json.dumps(LEAST | {"tts_stopped": "maybe"}), 'tts_stopped must be true or false, but is "maybe"'),
        (json.dumps(LEAST | {"tts_stopped": 2}), "tts_stopped must be true or false"),
        (json.dumps(LEAST | {"tts_stopped_at": True}), "tts_stopped_at must be Unix seconds"),
        (json.dumps(LEAST | {"tts_stopped_at": float("inf")}), "tts_stopped_at must be Unix seconds"),
        (json.dumps(LEAST | {"tts_stopped_at": 1790000001000}), "tts_stopped_at must be Unix seconds, not milli"),
    ],
)
def test_a_bad_line_is_named(read, line, complaint):
    with pytest.raises(GatewayError, match=f"other.jsonl, line 3: {complaint}"):
        read(f"{GOOD}\n\n{line}\n{GOOD}\n")


def test_only_the_first_bad_lines_are_listed(read):
    with pytest.raises(GatewayError, match=r"line 20: .*\nand 5 more$"):
        read("oops\n" * 25)


def test_indented_json_gets_one_hint(read):
    with pytest.raises(GatewayError, match=r"^.*line 1: each record must be on one line.*$"):
        read(json.dumps([LEAST], indent=2))


def test_a_last_line_torn_anywhere_is_left_out_with_a_warning(read, capsys):
    line = VERSION_1.read_bytes().splitlines()[2]
    for length in (1, 5, line.index(b"}") + 1, line.index("等".encode()) + 1, line.index(b"true") + 2, len(line) - 1):
        assert len(read(line + b"\n" + line[:length])) == 1
        assert "line 2: the file ends in the middle" in capsys.readouterr().err


def test_a_last_line_that_is_wrong_is_not_taken_for_torn(read):
    with pytest.raises(GatewayError, match="line 2: not valid JSON"):
        read(GOOD + "\n{oops")


def test_a_file_is_read_once_and_a_copy_is_pointed_out(tmp_path, capsys):
    (copy := tmp_path / "copy.jsonl").write_bytes(VERSION_1.read_bytes())
    assert len(read_results([VERSION_1, copy, VERSION_1])) == 16
    assert "call c1 is there more than once" in capsys.readouterr().err


def test_each_record_is_in_the_file_at_once(tmp_path):
    path, result = tmp_path / "new/run.jsonl", stop(audio="a.wav", vendor={"名": 1})
    with ResultWriter(path) as writer:
        writer.write(result)
        assert [each.model_dump() for each in read_results([path])] == [result.model_dump()]
    assert result.audio_path == tmp_path / "new/a.wav"


def test_earlier_results_are_not_overwritten(tmp_path):
    (path := tmp_path / "run.jsonl").write_text(GOOD)
    with pytest.raises(GatewayError, match="holds earlier results"), ResultWriter(path) as writer:
        writer.write(miss())
    assert path.read_text() == GOOD
