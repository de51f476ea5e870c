"""Publishing: validate, compare, make one commit, and read it back."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, DatasetCard, HfApi, get_token
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.hf_api import RepoFile

from baligh.checks.validate import validate
from baligh.errors import BalighError
from baligh.hub import HUB_ID
from baligh.hub.calls import patiently, plain_errors
from baligh.hub.changes import Plan, is_same_file, record_changes
from baligh.hub.losses import losses
from baligh.release import decisions, folder, manifest
from baligh.release.facts import Manifest
from baligh.sources.files import sha256


@dataclass(frozen=True)
class Choices:
    dry_run: bool
    public: bool
    tag: str | None
    create_pr: bool
    remove_books: bool
    overwrite: bool
    replace: bool


@dataclass(frozen=True)
class Publication:
    plan: Plan
    commit: str | None = None  # None if nothing was sent
    url: str | None = None


class _Repository:
    def __init__(self, repo_id: str, token: str | None) -> None:
        self.id, self.api = repo_id, HfApi(token=token or False)

    def head(self, attempts: int = 5) -> str | None:
        try:
            return patiently(attempts)(self.api.dataset_info, self.id).sha
        except RepositoryNotFoundError:
            return None

    def files(self, commit: str | None) -> dict[str, RepoFile]:
        def listing() -> dict[str, RepoFile]:
            tree = self.api.list_repo_tree(self.id, repo_type="dataset", revision=commit, recursive=True)
            return {item.path: item for item in tree if isinstance(item, RepoFile)}

        return patiently()(listing) if commit else {}

    def download(self, name: str, commit: str | None) -> Path:
        return Path(str(patiently()(self.api.hf_hub_download, self.id, name, repo_type="dataset", revision=commit)))

    def differs(self, release: Path, names: list[str], deleted: list[str], commit: str | None) -> list[str]:
        files = self.files(commit)
        return [name for name in names if not is_same_file(release / name, files.get(name))] + [
            n for n in deleted if n in files
        ]


def _check_fit(release: Path) -> Manifest:
    listed = manifest.need(release)
    if any(facts["model_written"] for facts in listed["books"].values()):
        raise BalighError(f"{release} holds the model-written sample, which is not to be published. Build real books.")
    validation = validate(release)
    if not validation.ok:
        raise BalighError(f"{release} fails validation or was edited ({validation.first_failure()}). Build it again.")
    if listed["review"] != decisions.digest(decisions.read(release), listed["books"]):
        raise BalighError(
            f"{release} does not yet follow its review's decisions, so nothing was sent. "
            f"First run: baligh build --repack --out {shlex.quote(str(release))}"
        )
    return listed


def _names(release: Path, listed: Manifest) -> list[str]:
    """The decisions are not in the manifest, since a review adds to them between builds."""
    return [*listed["files"], manifest.MANIFEST, *[decisions.NAME] * (release / decisions.NAME).is_file()]


def _plan(release: Path, listed: Manifest, repository: _Repository, head: str | None) -> Plan:
    files, names, theirs = repository.files(head), _names(release, listed), None

    def download(name: str) -> Path | None:
        return repository.download(name, head) if name in files else None

    if path := download(manifest.MANIFEST):
        with suppress(manifest.Damaged):  # then --overwrite can mend it
            theirs = manifest.parse(path.read_bytes(), repository.id, ())
    plan = Plan(
        {name: (release / name).stat().st_size for name in names if not is_same_file(release / name, files.get(name))}
    )
    plan.is_foreign = theirs is None and bool(files.keys() - {".gitattributes"})
    if theirs:
        plan.delete = sorted(({*theirs["files"], decisions.NAME} - set(names)) & files.keys())
        plan.losses = list(losses(release, listed, theirs, download))
        plan.removed_books = sorted(
            {shard["book"] for shard in theirs["shards"]} - {s["book"] for s in listed["shards"]}
        )
    old = [shard for shard in (theirs["shards"] if theirs else ()) if shard["path"] in plan.delete]
    new = [shard for shard in listed["shards"] if shard["path"] in plan.send]
    for group in sorted({(shard["book"], shard["task"]) for shard in old + new}):
        before, after = ([s["path"] for s in shards if (s["book"], s["task"]) == group] for shards in (old, new))
        plan.records[group] = record_changes(
            [repository.download(n, head) for n in before], [release / n for n in after]
        )
    return plan


def _commit(
    release: Path, listed: Manifest, plan: Plan, repository: _Repository, head: str | None, create_pr: bool
) -> tuple[str, str | None]:
    rows = manifest.row_count(listed)
    message = f"Publish {rows:,} records ({sha256(release / manifest.MANIFEST)[:12]})"
    for attempt in patiently():
        with attempt:
            # A reply can be lost after the commit was made, and it must not be made twice.
            if attempt.retry_state.attempt_number > 1 and (
                made := _already_made(release, plan, repository, head, create_pr and message)
            ):
                return made
            operations = [CommitOperationAdd(name, release / name) for name in plan.send]
            commit = repository.api.create_commit(
                repository.id,
                [*operations, *(CommitOperationDelete(name, is_folder=False) for name in plan.delete)],
                commit_message=message,
                repo_type="dataset",
                parent_commit=head,
                create_pr=create_pr,
            )
    return commit.oid, commit.pr_url or commit.commit_url


def _already_made(
    release: Path, plan: Plan, repository: _Repository, head: str | None, pr_title: str | bool
) -> tuple[str, str | None] | None:
    api = repository.api
    if pr_title:
        requests = api.get_repo_discussions(
            repository.id, repo_type="dataset", discussion_type="pull_request", discussion_status="open"
        )
        ours = next((request for request in requests if request.title == pr_title), None)
        return (str(api.dataset_info(repository.id, revision=ours.git_reference).sha), ours.url) if ours else None
    now = repository.head()
    return (
        (now, None)
        if now and now != head and not repository.differs(release, list(plan.send), plan.delete, now)
        else None
    )


def _refuse_unasked(plan: Plan, choices: Choices, repo_id: str) -> None:
    if plan.is_foreign and not choices.overwrite:
        raise BalighError(f"{repo_id} is a dataset that Balīgh did not make. To write over it, add --overwrite.")
    if plan.removed_books and not choices.remove_books:
        removed = ", ".join(plan.removed_books)
        raise BalighError(f"This would remove {removed} from {repo_id}. To do so, add --remove-books.")
    if plan.losses and not choices.replace:
        raise BalighError(f"In {repo_id}, this would {', and '.join(plan.losses)}. To do so, add --replace.")


def _publish(release: Path, repository: _Repository, choices: Choices, show: Callable[[Plan], None]) -> Publication:
    listed = _check_fit(release)
    token = repository.api.token or None
    try:
        with plain_errors(repository.id, token and str(token)):
            if not (token or choices.dry_run):
                raise BalighError("There is no Hub token. Run `hf auth login`, or set HF_TOKEN, with write access.")
            head = repository.head(attempts=1 if choices.dry_run else 5)
            plan = _plan(release, listed, repository, head)
    except BalighError as error:
        if not choices.dry_run:
            raise
        head, plan = None, _plan(release, listed, repository, None)
        plan.unreachable = str(error)
    show(plan)
    if choices.dry_run:
        return Publication(plan)
    _refuse_unasked(plan, choices, repository.id)
    with plain_errors(repository.id, str(token)):
        api, commit, url = repository.api, None, None
        if head is None:  # a card that the Hub refuses must not leave an empty repository
            patiently()(DatasetCard((release / manifest.CARD).read_text("utf-8")).validate)
            patiently()(api.create_repo, repository.id, repo_type="dataset", private=not choices.public, exist_ok=True)
            if repository.files(head := repository.head()).keys() - {".gitattributes"}:
                raise BalighError(
                    f"Someone else pushed to {repository.id} meanwhile, so nothing was published. Run again."
                )
        if plan.send or plan.delete:
            commit, url = _commit(release, listed, plan, repository, head, choices.create_pr)
            if wrong := repository.differs(release, _names(release, listed), plan.delete, commit):
                raise BalighError(f"Commit {commit} was made, but the Hub's {wrong[0]} is not ours. Publish again.")
        if choices.tag:
            patiently()(
                api.create_tag,
                repository.id,
                tag=choices.tag,
                revision=commit or head,
                repo_type="dataset",
                exist_ok=True,
            )
            if patiently()(api.dataset_info, repository.id, revision=choices.tag).sha != (commit or head):
                raise BalighError(
                    f"The release is published, but the tag {choices.tag} names an earlier commit. Choose another."
                )
    return Publication(plan, commit, url)


def publish(
    release: Path, repo_id: str, choices: Choices, token: str | None, show: Callable[[Plan], None] | None
) -> Publication:
    if not HUB_ID.fullmatch(repo_id):
        raise BalighError(f"{repo_id} is not a Hub id. Write it as owner/name.")
    folder.settle(release)
    manifest.need(release)
    with folder.unchanging(release):
        return _publish(release, _Repository(repo_id, token or get_token()), choices, show or (lambda _: None))
