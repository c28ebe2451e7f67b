"""A node takes ten changes of remotes a minute, so each test gets a source of its own."""

from contextlib import ExitStack

import pytest

from harness.certificates import Authority
from harness.scratch import scratch_folders
from harness.sites import Site, site_certificate
from remotes.contract_target import ContractTarget


@pytest.fixture(scope="package")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="package")
def certificate(authority):
    return site_certificate(authority)


@pytest.fixture
def new_site(request, tmp_path_factory, authority, certificate):
    """Makes clusters of the test's own, not yet started."""
    with scratch_folders(request, tmp_path_factory, "site") as folder, ExitStack() as sites:
        yield lambda **options: sites.enter_context(
            Site(folder(), authority, certificate, **options))


@pytest.fixture(scope="package")
def west(request, tmp_path_factory, authority, certificate):
    """A running target that other tests use too. Its user `copier` may produce and replicate."""
    with scratch_folders(request, tmp_path_factory, "site") as folder:
        with Site(folder(), authority, certificate) as site:
            site.start().add_copier()
            yield site


@pytest.fixture
def mock(certificate):
    target = ContractTarget(certificate)
    yield target
    target.stop()


@pytest.fixture
def east(new_site, west, mock):
    """A running source that may reach `west` and `mock`."""
    return new_site().allow_ports_of(west, mock).start()
