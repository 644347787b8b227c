import uuid
from contextlib import closing

import psycopg
import pytest
from playwright.sync_api import expect
from postgres_server import postgres_programs, running_postgres

from disfl_core.annotation.store.database import Database
from disfl_core.workspace import DATABASE_VARIABLE, current_workspace


@pytest.fixture(scope="session")
def postgres_url():
    if not postgres_programs():
        pytest.skip("needs PostgreSQL's server programs")
    with running_postgres() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, monkeypatch):
    """An empty workspace, which the command line finds too."""
    if request.param == "postgresql":
        url, schema = request.getfixturevalue("postgres_url"), f"test_{uuid.uuid4().hex}"
        with psycopg.connect(url) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        monkeypatch.setenv(DATABASE_VARIABLE, f"{url}?options=-csearch_path%3D{schema}")
    return current_workspace().database


@pytest.fixture
def database(location):
    with closing(Database(location)) as opened:
        yield opened


@pytest.fixture
def embedded():
    with closing(Database(current_workspace().database)) as opened:
        yield opened


@pytest.fixture(autouse=True)
def no_database_of_the_user(monkeypatch):
    monkeypatch.delenv(DATABASE_VARIABLE, raising=False)


@pytest.fixture(scope="session")
def warm_browser(browser):
    """One for all these tests, because loading Streamlit's scripts uncached takes longer than most of them."""
    with closing(browser.new_context(viewport={"width": 1360, "height": 900})) as shared:
        expect.set_options(timeout=60_000)
        shared.set_default_timeout(60_000)
        yield shared


@pytest.fixture
def tab(warm_browser):
    """In a browser that no server knows yet."""
    yield warm_browser.new_page()
    for opened in warm_browser.pages:
        opened.close()
    warm_browser.clear_cookies()
