"""One SSH session for local_server.py, which serves Git's repositories from the current directory.

That directory has `.host_key`, a private key, and `.user_key`, the public one that may log in.
"""
import os
import shlex
import subprocess
import threading

import paramiko


class GitHost(paramiko.ServerInterface):
    def __init__(self):
        self.asked = threading.Event()
        self.repository = None

    def get_allowed_auths(self, username):
        return "publickey"

    def check_auth_publickey(self, username, key):
        with open(".user_key") as file:
            known = file.read().split()[1]
        return paramiko.AUTH_SUCCESSFUL if key.get_base64() == known else paramiko.AUTH_FAILED

    def check_channel_request(self, kind, number):
        return paramiko.OPEN_SUCCEEDED

    def check_channel_exec_request(self, channel, command):
        self.repository = shlex.split(command.decode())[1]
        self.asked.set()
        return True


def feed(channel, process):
    while data := channel.recv(65536):
        process.stdin.write(data)
    process.stdin.close()


def serve(connection):
    host = GitHost()
    transport = paramiko.Transport(connection)
    transport.add_server_key(paramiko.Ed25519Key(filename=".host_key"))
    transport.start_server(server=host)
    channel = transport.accept(60)
    if channel is None or not host.asked.wait(60):
        return
    with subprocess.Popen(["git", "upload-pack", host.repository], bufsize=0, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        threading.Thread(target=feed, args=(channel, process), daemon=True).start()
        while data := os.read(process.stdout.fileno(), 65536):
            channel.sendall(data)
    channel.send_exit_status(process.returncode)
    channel.close()
    transport.join(60)
