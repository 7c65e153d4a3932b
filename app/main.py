"""The server. Every other file here only defines functions, so no page can be served around the sign-in."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from akgp.app import resources
from akgp.app.guard import LoopbackOnly
from akgp.app.navigation import navigate
from akgp.app.sign_in import SignIn
from akgp.ratings.safekeeping import backing_up

SIGN_IN = SignIn.from_environment()


def serve_page() -> None:
    navigate(SIGN_IN)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    SIGN_IN.check_address(st.get_option("server.address"))
    gc.freeze()  # or each full collection would hold up a page while it walks all that was imported
    with backing_up(resources.engine()):
        yield


app = st.App(
    serve_page,
    secrets={"auth": {**SIGN_IN.oidc}} if SIGN_IN.oidc else None,
    lifespan=lifespan,
    middleware=[] if SIGN_IN.required else [Middleware(LoopbackOnly)],
)
