"""Keeps what peers send from taking the media clock's time."""

from gateway.throttle.budget import Budget, Pacer, TimeShare
from gateway.throttle.connection import ThrottledConnection
from gateway.throttle.datagrams import DatagramQueue
from gateway.throttle.handshakes import PacedHandshakes

__all__ = ["Budget", "DatagramQueue", "PacedHandshakes", "Pacer", "ThrottledConnection", "TimeShare"]
