"""The labelling screen: an HTTP interface to a project, and the page that uses it."""

from alframe.web.app import create_app
from alframe.web.server import HomeServer, Server

__all__ = ["HomeServer", "Server", "create_app"]
