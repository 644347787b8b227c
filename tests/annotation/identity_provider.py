"""A small OpenID Connect provider on loopback, which vouches for whoever `claims` describes."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class IdentityProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, {"kid": "only"})
        self.claims = {}
        self.error = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, content, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def do_GET(self):
        url, address = self.server.url, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        if address.path == "/authorize":
            answer = urlencode({**(self.server.error or {"code": query["nonce"]}), "state": query["state"]})
            self.reply({}, 302, Location=f"{query['redirect_uri']}?{answer}")
        elif address.path == "/keys":
            self.reply({"keys": [self.server.key.as_dict(private=False)]})
        else:
            endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            self.reply({"issuer": url, **{name: f"{url}/{path}" for name, path in endpoints.items()}})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        now = int(time.time())
        claims = {"iss": self.server.url, "aud": "disfl", "sub": "1", "iat": now, "exp": now + 600}
        claims |= {"nonce": form["code"], **self.server.claims}
        token = jwt.encode({"alg": "RS256", "kid": "only"}, claims, self.server.key)
        self.reply({"access_token": "unused", "token_type": "Bearer", "id_token": token})
