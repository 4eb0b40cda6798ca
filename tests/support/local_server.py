"""A server for the tests. Usage: local_server.py LOOPBACK-ADDRESS LOG CERTIFICATE-OR-EMPTY

It prints its port, and serves the current directory and these:
  GET /zeros/N   N MiB
  GET /crowd/N   1 MiB, once N requests for it are open together
  GET http://…   the URL itself, as a proxy that fetches nothing
  CONNECT        as such a proxy: the tunnel leads back here
  POST           the body that it got

While the directory has a file `.password`, every GET needs that password, by itself or with any user name.
"""
import base64
import http.server
import os
import socketserver
import ssl
import sys
import threading

address, log, certificate = sys.argv[1:]
MEBIBYTE = bytes(1 << 20)
crowds = {}


class Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def parse_request(self):
        sound = super().parse_request()
        with open(log, "a") as file:
            file.write(f"{self.requestline}\n{self.headers if sound else ''}")
        return sound

    def answer(self, body, times=1):
        self.send_response(200)
        self.send_header("Content-Length", len(body) * times)
        self.end_headers()
        for _ in range(times):
            self.wfile.write(body)

    def lacks_password(self):
        if not os.path.exists(".password"):
            return False
        scheme, _, given = self.headers.get("Authorization", "").rpartition(" ")
        if scheme == "Basic":
            given = base64.b64decode(given).decode().partition(":")[2]
        with open(".password") as file:
            return given != file.read()

    def do_GET(self):
        kind, _, number = self.path.rpartition("/")
        if self.lacks_password():
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="tests"')
            self.send_header("Content-Length", 0)
            self.end_headers()
        elif kind == "/zeros":
            self.answer(MEBIBYTE, int(number))
        elif kind == "/crowd":
            crowds.setdefault(number, threading.Barrier(int(number), timeout=60)).wait()
            self.answer(MEBIBYTE)
        elif self.path.startswith("http://"):
            self.answer(self.path.encode())
        else:
            super().do_GET()

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        self.close_connection = False

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while "Transfer-Encoding" in self.headers:
            chunk = self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]
            if not chunk:
                break
            body += chunk
        self.answer(body)


# Not HTTPServer, which would look its own address up.
class Server(socketserver.ThreadingTCPServer):
    request_queue_size = 1024
    daemon_threads = True


server = Server((address, 0), Handler)
if certificate:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
os.write(1, str(server.server_address[1]).encode())
os.close(1)
server.serve_forever()
