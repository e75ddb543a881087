import json
import os
import subprocess
import sys


def test_commands_write_utf_8_whatever_the_systems_encoding(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Mira left Łódź.", "entities": [[10, 14, "miejscowość"]]}))

    def run(line):
        command, variables = [sys.executable, "-m", "alframe", *line.split()], {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True, encoding="utf-8")

    assert "miejscowość" in run("init p a.jsonl --recipe default").stdout
    assert "miejscowość" in run("convert miejscowość.txt -o b.jsonl").stderr
