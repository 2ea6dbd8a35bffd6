"""As much of the Hub's HTTP API as pushing and loading use, on loopback."""

import base64
import hashlib
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_stand_in"
_REPOSITORY = r"([\w.-]+/[\w.-]+?)"


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.private, self.commits, self.large_files = {}, {}, {}, {}
        self.cut_uploads = False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def environment(self, home, token=TOKEN):
        inherited = {name: value for name, value in os.environ.items() if name == "HF_CWS_CACHE" or name[:3] != "HF_"}
        settings = {"HF_ENDPOINT": self.url, "HF_HOME": str(home), "HF_HUB_DISABLE_XET": "1", "NO_PROXY": "127.0.0.1"}
        return inherited | settings | {"HF_HUB_DISABLE_TELEMETRY": "1"} | ({"HF_TOKEN": token} if token else {})

    def sha(self, repository):
        return hashlib.sha1(f"{repository}{self.commits[repository]}".encode()).hexdigest()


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
        if not self.is_authorised():
            return self.reply({"error": "Forbidden"}, 403)
        if path == "/api/validate-yaml":
            return self.reply({})
        if path == "/api/repos/create":
            request = json.loads(body)
            repository = f"{request['organization']}/{request['name']}"
            status = 409 if repository in hub.files else 200
            hub.files.setdefault(repository, {})
            hub.commits.setdefault(repository, 0)
            hub.private.setdefault(repository, request.get("private") or request.get("visibility") == "private")
            return self.reply({"url": f"{hub.url}/{repository}"}, status)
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
        repository = re.fullmatch(f"/api/models/{_REPOSITORY}/commit/.+", path)[1]
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                hub.files[repository][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "lfsFile":
                hub.files[repository][line["value"]["path"]] = hub.large_files[line["value"]["oid"]]
        hub.commits[repository] += 1
        sha = hub.sha(repository)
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
        files, sha, name = hub.files[repository], hub.sha(repository), unquote(name or "")
        if revision not in (None, "main", sha):
            return self.reply({}, 404, X_Error_Code="RevisionNotFound")
        if name and name not in files:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
        digests = {path: hashlib.sha1(content).hexdigest() for path, content in files.items()}
        if action == "resolve":
            return self.reply(files[name], ETag=f'"{digests[name]}"', X_Repo_Commit=sha)
        if action == "tree":
            return self.reply([{"type": "file", "path": p, "size": len(files[p]), "oid": digests[p]} for p in files])
        return self.reply({"id": repository, "sha": sha, "siblings": [{"rfilename": path} for path in files]})

    do_HEAD = do_GET
