"""Copy a trained model into the package: python scripts/bundle.py runs/dcn-small"""

import json
import shutil
import sys
from pathlib import Path

from hf_cws.hub.terms import read_credits, store_credits
from hf_cws.locating import BUNDLED
from hf_cws.records import RECORD_FILE, read_run

FILES = ("model.safetensors", "vocabulary.safetensors", "tokenizer.json", RECORD_FILE)
SETTINGS = ("config.json", "tokenizer_config.json")


def bundle(run: Path, bundled: Path = BUNDLED) -> None:
    if not (record := read_run(run)):
        sys.exit(f"{run} holds no finished run.")
    folder = bundled / record["name"]
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        shutil.copyfile(run / name, folder / name)
    for name in SETTINGS:  # The package supplies the code, so no copy of it is bundled or referred to.
        settings = json.loads((run / name).read_bytes())
        del settings["auto_map"]
        (folder / name).write_text(json.dumps(settings, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
    store_credits(folder, read_credits(run))
    print(f"Bundled {folder.name}; run scripts/report.py to renew its card and the docs.")


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
