import pytest
from sqlalchemy import text

from akgp.errors import InputError
from akgp.ratings.invites import create_invite, invite_with, revoke_invite
from akgp.store.database import open_store


def test_an_invite_is_stored_hashed_and_can_be_revoked_and_renewed(database_url):
    engine = open_store(database_url)
    token = create_invite(engine, " rater  one ")
    with engine.connect() as connection:
        [row] = connection.execute(text("SELECT * FROM invites")).all()
    assert token not in repr(row)
    assert invite_with(engine, token).rater == "rater one"
    assert invite_with(engine, row.token_hash) is None
    with pytest.raises(InputError, match="has a link already"):
        create_invite(engine, "rater one")

    revoke_invite(engine, "rater one")
    assert invite_with(engine, token) is None
    renewed = create_invite(engine, "rater one")
    assert invite_with(engine, renewed).rater == "rater one"
    assert invite_with(engine, token) is None


@pytest.mark.parametrize("name", ["", "lead@example.org", "sub:1", "=1+1", "x" * 61])
def test_a_name_cannot_be_that_of_a_signed_in_person(tmp_path, name):
    with pytest.raises(InputError, match="A rater's name"):
        create_invite(open_store(f"sqlite:///{tmp_path}/store.db"), name)
