"""Take the package and its licences from the folder above, or from this one inside a source distribution."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SharedSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise ValueError("hf-cws-lite cannot be installed as editable; install it without -e, or hf-cws with it.")
        root = Path(self.root)
        source = root if (root / "hf_cws").is_dir() else root.parent
        build_data["force_include"][str(source / "hf_cws")] = "hf_cws"
        for name in ("LICENSE", "NOTICE"):
            build_data["extra_metadata" if self.target_name == "wheel" else "force_include"][str(source / name)] = name
