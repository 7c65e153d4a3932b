"""Links that let an annotator rate without an account. Only a hash of each token is stored."""

import hashlib
import re
import secrets
from datetime import UTC, datetime

from sqlalchemy import Engine, select
from sqlalchemy.orm import Session

from akgp.errors import InputError
from akgp.store.database import locked
from akgp.store.rating_tables import InviteRow, StudyRow

_NAME = re.compile(r"\w[\w .'-]{0,59}")  # no @ or colon, so that nobody rates as a signed-in person


def rater_name(name: str) -> str:
    name = " ".join(name.split())
    if not _NAME.fullmatch(name):
        raise InputError("A rater's name is 1 to 60 letters, digits, spaces, stops, hyphens or apostrophes.")
    return name


def create_invite(engine: Engine, name: str, study: StudyRow | None = None) -> str:
    """Return a new token, which cannot be seen again. A rater invited anew keeps their ratings."""
    rater, token = rater_name(name), secrets.token_urlsafe(32)
    with locked(engine) as connection, Session(connection) as session:
        if (earlier := session.get(InviteRow, rater)) and not earlier.revoked:
            raise InputError(f"{rater} has a link already. Revoke it first, or choose another name.")
        study_id, now = study.id if study else None, datetime.now(UTC)
        session.merge(
            InviteRow(rater=rater, token_hash=_hash(token), study_id=study_id, created=now, revoked=False)
        )
        session.flush()
    return token


def revoke_invite(engine: Engine, name: str) -> None:
    """End a link, in open tabs too. The ratings made with it stay."""
    with Session(engine) as session, session.begin():
        invite = session.get(InviteRow, name)
        if invite is None:
            raise InputError(f"Nobody named {name!r} was invited. See `akgp invite list`.")
        invite.revoked = True


def list_invites(engine: Engine) -> list[InviteRow]:
    with Session(engine) as session:
        return list(session.scalars(select(InviteRow).order_by(InviteRow.rater)))


def invite_with(engine: Engine, token: str) -> InviteRow | None:
    """The invite that this token opens, unless it was revoked."""
    with Session(engine) as session:
        return session.scalar(select(InviteRow).filter_by(token_hash=_hash(token), revoked=False))


def invite_link(app_url: str, token: str) -> str:
    return f"{app_url.rstrip('/')}/?invite={token}"


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()  # 256 random bits need no salt or stretching
