"""A server for the tests. Usage: local_server.py LOOPBACK-ADDRESS LOG CERTIFICATE-OR-EMPTY

It prints its port, and serves the current directory and these:
  GET /zeros/N   N MiB
  GET /crowd/N   1 MiB, once N requests for it are open together
  GET http://…   the URL itself, as a proxy that fetches nothing
  GET /switch    with Upgrade: switches to a protocol that sends one line back in capitals
  CONNECT        as such a proxy: the tunnel leads back here
  POST           the body that it got

With a certificate it speaks TLS: at once to a client that begins so, and inside each tunnel. A tunnel to port 22
leads to ssh_server.py instead.

While the directory has a file `.password`, every GET needs that password, by itself or with any user name.
"""
import base64
import http.server
import os
import socket
import socketserver
import ssl
import sys
import threading

sys.dont_write_bytecode = True
address, log, certificate = sys.argv[1:]
MEBIBYTE = bytes(1 << 20)
crowds = {}


class Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def setup(self):
        if certificate and self.request.recv(1, socket.MSG_PEEK) == b"\x16":
            self.request = context.wrap_socket(self.request, server_side=True)
        super().setup()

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
        elif self.path == "/switch" and "upgrade" in self.headers.get("Connection", "").lower():
            self.send_response(101)
            self.send_header("Upgrade", self.headers["Upgrade"])
            self.send_header("Connection", "Upgrade, X-Hop")
            self.send_header("X-Hop", "1")
            self.end_headers()
            self.wfile.write(self.rfile.readline().upper())
            self.close_connection = True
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
        self.close_connection = self.path.endswith(":22")
        if self.close_connection:
            import ssh_server
            ssh_server.serve(self.request)
        elif certificate:
            self.setup()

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
os.write(1, str(server.server_address[1]).encode())
os.close(1)
server.serve_forever()
