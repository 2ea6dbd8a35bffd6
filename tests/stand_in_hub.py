"""As much of the Hub's HTTP API as pushing and loading use, on loopback."""

import base64
import hashlib
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

TOKEN = "hf_stand_in"
_REPOSITORY = r"([\w.-]+/[\w.-]+?)"
# From the Hub's documentation: docs/hub/repositories-licenses.md and modelcard.md in huggingface/hub-docs.
_LICENCES = """afl-3.0 agpl-3.0 apache-2.0 artistic-2.0 bigcode-openrail-m bigscience-bloom-rail-1.0
bigscience-openrail-m bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0 c-uda cc cc-by-2.0 cc-by-2.5 cc-by-3.0
cc-by-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0
cc-by-nc-sa-4.0 cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc0-1.0 cdla-permissive-1.0 cdla-permissive-2.0 cdla-sharing-1.0
creativeml-openrail-m deepfloyd-if-license ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 gemma gfdl gpl gpl-2.0 gpl-3.0
isc lgpl lgpl-2.1 lgpl-3.0 lgpl-lr llama2 lppl-1.3c mit mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 openrail openrail++
osl-3.0 other pddl postgresql unknown unlicense wtfpl zlib"""
_DATASET_ID = re.compile(r"(?:[\w-]+/)?[\w.-]+", re.ASCII)


def card_errors(card, files=None):
    """What the Hub's documentation rules out. `files`, where known, are the repository's."""
    block = re.match(r"\s*---\r?\n(.*?)\n---", card, re.DOTALL)
    try:
        data = (block and yaml.safe_load(block[1])) or {}
    except yaml.YAMLError:
        return ["the metadata is not YAML"]
    errors = []
    if (licence := data.get("license", "unknown")) not in _LICENCES.split():
        errors.append(f'"license" must be one of the listed identifiers, not {licence}')
    if licence == "other":
        link = data.get("license_link", "LICENSE")
        if not data.get("license_name"):
            errors.append('"license_name" is required with "other"')
        if not (link.startswith("https://") or link in (("LICENSE", "LICENSE.md") if files is None else files)):
            errors.append('"other" needs a LICENSE file or a "license_link"')
    results = [result for model in data.get("model-index", []) for result in model["results"]]
    for result in results:
        named = [result.get("task", {}).get("type"), result.get("dataset", {}).get("name"), result.get("metrics")]
        if not (all(named) and all({"type", "value"} <= metric.keys() for metric in result["metrics"])):
            errors.append("a result needs a task, a named dataset and metrics with a type and a value")
    ids = [*data.get("datasets", []), *(result.get("dataset", {}).get("type", "") for result in results)]
    return errors + [f"{name} is not a dataset id" for name in ids if not _DATASET_ID.fullmatch(name)]


class StandInHub(ThreadingHTTPServer):
    """`files[repository]` is its main branch, and `branches[repository]` holds the others."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.private, self.commits, self.large_files = {}, {}, {}, {}
        self.branches, self.downloads = {}, []
        self.cut_uploads = False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def environment(self, home, token=TOKEN):
        inherited = {name: value for name, value in os.environ.items() if name == "HF_CWS_CACHE" or name[:3] != "HF_"}
        settings = {"HF_ENDPOINT": self.url, "HF_HOME": str(home), "HF_HUB_DISABLE_XET": "1", "NO_PROXY": "127.0.0.1"}
        return inherited | settings | {"HF_HUB_DISABLE_TELEMETRY": "1"} | ({"HF_TOKEN": token} if token else {})

    def create(self, repository, files=(), private=False):
        self.files[repository], self.branches[repository] = dict(files), {}
        self.commits[repository], self.private[repository] = 0, private

    def tree(self, repository, revision):
        """The files at a branch or at its newest commit, or None."""
        trees = {"main": self.files[repository], **self.branches[repository]}
        return (trees | {_sha(files): files for files in trees.values()}).get(unquote(revision or "main"))

    def sha(self, repository):
        return _sha(self.files[repository])


def _sha(files):
    return hashlib.sha1(repr(sorted((path, hash(content)) for path, content in files.items())).encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, body, status=200, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def is_authorised(self):
        return self.headers["Authorization"] == f"Bearer {TOKEN}"

    def do_POST(self):
        hub, path, body = self.server, urlsplit(self.path).path, self.body()
        if path == "/api/validate-yaml":
            errors = card_errors(json.loads(body)["content"])
            if self.headers["Accept"] == "text/plain":
                return self.reply("\n".join(errors).encode(), 400 if errors else 200)
            return self.reply({"errors": [{"message": error} for error in errors]}, 400 if errors else 200)
        if not self.is_authorised():
            return self.reply({"error": "Forbidden"}, 403)
        if path == "/api/repos/create":
            request = json.loads(body)
            repository = f"{request['organization']}/{request['name']}"
            if not (exists := repository in hub.files):
                hub.create(repository, private=request.get("private") or request.get("visibility") == "private")
            return self.reply({"url": f"{hub.url}/{repository}"}, 409 if exists else 200)
        if "/preupload/" in path:
            paths = [file["path"] for file in json.loads(body)["files"]]
            modes = {path: "lfs" if path.endswith((".safetensors", ".bin")) else "regular" for path in paths}
            return self.reply(
                {"files": [{"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in modes.items()]}
            )
        if path.endswith("/info/lfs/objects/batch"):
            objects = json.loads(body)["objects"]
            for item in objects:
                if item["oid"] not in hub.large_files:
                    item["actions"] = {"upload": {"href": f"{hub.url}/lfs/{item['oid']}"}}
            return self.reply({"objects": objects})
        repository, action, revision = re.fullmatch(f"/api/models/{_REPOSITORY}/(commit|branch)/(.+)", path).groups()
        tree = hub.tree(repository, revision)
        if action == "branch":
            if tree is None:
                hub.branches[repository][unquote(revision)] = dict(hub.files[repository])
            return self.reply({}, 200 if tree is None else 409)
        if tree is None:
            return self.reply({}, 404, X_Error_Code="RevisionNotFound")
        return self.commit(repository, tree, map(json.loads, body.splitlines()))

    def commit(self, repository, tree, lines):
        hub, files = self.server, dict(tree)
        for line in lines:
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "lfsFile":
                files[line["value"]["path"]] = hub.large_files[line["value"]["oid"]]
            elif line["key"] == "deletedFile" and files.pop(line["value"]["path"], None) is None:
                return self.reply({}, 404, X_Error_Code="EntryNotFound")
        if files.get("README.md") != tree.get("README.md") and (
            errors := card_errors(files.get("README.md", b"").decode(), files)
        ):
            return self.reply({"error": "; ".join(errors)}, 400)
        tree.clear()
        tree.update(files)
        hub.commits[repository] += 1
        sha = _sha(files)
        return self.reply({"commitUrl": f"{hub.url}/{repository}/commit/{sha}", "commitOid": sha})

    def do_PUT(self):
        if self.server.cut_uploads:
            self.rfile.read(int(self.headers["Content-Length"]) // 2)
            return
        content = self.body()
        self.server.large_files[hashlib.sha256(content).hexdigest()] = content
        self.reply(b"")

    def do_GET(self):
        hub = self.server
        match = re.fullmatch(
            f"(?:/api/models)?/{_REPOSITORY}(?:/(resolve|revision|tree)/([^/]+)/?(.*))?", urlsplit(self.path).path
        )
        repository, action, revision, name = match.groups() if match else [None] * 4
        if repository not in hub.files or (hub.private[repository] and not self.is_authorised()):
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        if (files := hub.tree(repository, revision)) is None:
            return self.reply({}, 404, X_Error_Code="RevisionNotFound")
        sha, name = _sha(files), unquote(name or "")
        if name and name not in files:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
        digests = {path: hashlib.sha1(content).hexdigest() for path, content in files.items()}
        if action == "resolve":
            hub.downloads += [(repository, name)] if self.command == "GET" else []
            return self.reply(files[name], ETag=f'"{digests[name]}"', X_Repo_Commit=sha)
        if action == "tree":
            return self.reply([{"type": "file", "path": p, "size": len(files[p]), "oid": digests[p]} for p in files])
        return self.reply({"id": repository, "sha": sha, "siblings": [{"rfilename": path} for path in files]})

    do_HEAD = do_GET
