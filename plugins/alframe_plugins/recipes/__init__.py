"""The built-in recipes and strategies, a TOML file each."""

from pathlib import Path

from alframe import Register, hookimpl, toml_file


@hookimpl
def alframe_register(register: Register) -> None:
    here = Path(__file__).parent
    for kind, folder in (("recipe", here), ("strategy", here / "strategies")):
        for path in sorted(folder.glob("*.toml")):
            register(kind, path.stem, toml_file(path))
