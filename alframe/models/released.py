"""Brings what a model file of release 0.1.0 or 0.2.0 holds into today's form."""

from typing import Any

import numpy as np

from alframe.arrays import Arrays
from alframe.framework.released import upgraded_learner
from alframe.text.released_splitting import RELEASED
from alframe.text.splitting import Splitter


def upgraded(description: dict[str, Any], parts: dict[str, Arrays]) -> tuple[dict[str, Any], dict[str, Arrays]]:
    description, parts = dict(description), dict(parts)
    if "joins" in description:  # format 1
        description["splitter"], parts["splitter"] = RELEASED, Splitter(frozenset(description["joins"])).save()
    description |= {
        "card": {},
        "learned": description["labels"],
        "layers": description.get("layers", 1),
        "learner": upgraded_learner(description["learner"]),
        "rules": description.get("rules", []),
        "stages": [description["polisher"]["name"]] if "polisher" in description else [],
        "routes": [{"name": "footnotes", "tagger": None}] if description.get("skips_marks") else [],
    }
    parts["stage-0"] = parts.get("polisher", {})
    followed = parts["rules"]["followed"][0] if description["rules"] else np.empty((0, 0), bool)
    parts["rules"] = {"limits": np.where(followed, np.inf, 0), "rejected": np.empty(0, np.int64)}
    for name, companion in description.get("companions", {}).items():
        inner, inner_parts = upgraded(companion, parts_under(name, parts))
        parts |= {f"route-{len(description['routes'])}.{part}": arrays for part, arrays in inner_parts.items()}
        description["routes"].append({"name": name, "tagger": inner})
    return description, parts


def parts_under(prefix: str, parts: dict[str, Arrays]) -> dict[str, Arrays]:
    return {name.partition(".")[2]: arrays for name, arrays in parts.items() if name.startswith(f"{prefix}.")}
