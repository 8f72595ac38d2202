"""Run `antilang run` against a loopback server: `python launch.py PORT STEP_SECONDS ARGUMENTS...`."""

import asyncio
import signal
import sys
import time

import discord
import yarl

from antilang.engine.models.toy import ToyModel
from bot.cli import main

port, seconds, *arguments = sys.argv[1:]
discord.http.Route.BASE = f"http://127.0.0.1:{port}/api"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://127.0.0.1:{port}/gateway")

# As on Windows, asyncio has no signal handlers here.
asyncio.SelectorEventLoop.add_signal_handler = asyncio.AbstractEventLoop.add_signal_handler

signal.signal(signal.SIGUSR1, lambda *_: print(f"Tasks: {len(asyncio.all_tasks())}", flush=True))

if float(seconds):
    forward = ToyModel.forward
    ToyModel.forward = lambda *args: time.sleep(float(seconds)) or forward(*args)

sys.exit(main(["run", *arguments]))
