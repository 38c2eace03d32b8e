"""A container's health check: `python health.py PORT` fails unless the dashboard answers."""

import os
import sys
from http.client import HTTPConnection

parts = [*os.environ.get("SIXWAY_BASE_PATH", "").split("/"), "_stcore", "health"]
server = HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=8)
server.request("GET", "/" + "/".join(filter(None, parts)))
sys.exit(server.getresponse().status != 200)
