"""Fresh stores on the PostgreSQL server that SIXWAY_TEST_POSTGRES names; see .ci/services."""

import os
import secrets
from contextlib import contextmanager

import pytest
from sqlalchemy import create_engine, make_url


@contextmanager
def fresh_postgres():
    """The URL of an empty schema, which is dropped afterwards."""
    if not (server := os.environ.get("SIXWAY_TEST_POSTGRES")):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("SIXWAY_TEST_POSTGRES is not set. `source .ci/services` starts a server.")
    url, schema = make_url(server), f"test_{secrets.token_hex(6)}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as db:
        db.exec_driver_sql(f"CREATE SCHEMA {schema}")
        try:
            url = url.update_query_dict({"options": f"-csearch_path={schema}"})
            yield url.render_as_string(hide_password=False)
        finally:
            db.exec_driver_sql(f"DROP SCHEMA {schema} CASCADE")
    engine.dispose()
