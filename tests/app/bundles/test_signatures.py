"""A bundle is called signed by someone only if that key signed those very bytes."""

import hashlib
import json
import shutil
import tarfile
from pathlib import Path

import pytest
from nacl.signing import SigningKey, VerifyKey

from app.audit.verify import verify
from app.backup import back_up
from app.bundles import (
    case_origin,
    container,
    export_case,
    forget_sender,
    import_case,
    own_fingerprint,
    renew_key,
    trust_sender,
)
from app.cases import list_cases
from app.errors import CaseworkError
from app.workspace import Workspace

KEPT = Path(__file__).parents[1] / "formats/custody"


def parts(bundle):
    with tarfile.open(bundle) as archive:
        first, case, *files = ((each.name, archive.extractfile(each).read()) for each in archive)
    return json.loads(first[1]), case[1], [(name[9:], len(data), [data]) for name, data in files]


def test_the_signature_and_the_fingerprint_are_as_documented(bundle, sender):
    first, case, _ = parts(bundle)
    key, signature = bytes.fromhex(first.pop("signer")), bytes.fromhex(first.pop("signature"))
    assert first["case_sha256"] == hashlib.sha256(case).hexdigest()
    assert VerifyKey(key).verify(b"trident-case-bundle\n" + json.dumps(first).encode(), signature)
    assert own_fingerprint(sender).replace(" ", "").lower() == hashlib.sha256(key).hexdigest()[:40]


def test_an_edit_with_a_recomputed_hash_is_refused(bundle, workspace, tmp_path):
    first, case, _ = parts(bundle)
    edited = case.replace(b"Who spoke?", b"Who lied??")
    content = bundle.read_bytes().replace(case, edited)
    hashes = first["case_sha256"].encode(), hashlib.sha256(edited).hexdigest().encode()
    (tmp_path / "edited").write_bytes(content.replace(*hashes))
    with pytest.raises(CaseworkError, match="changed since it was signed"):
        import_case(workspace, tmp_path / "edited")
    assert list_cases(workspace) == []


@pytest.mark.parametrize(
    ("key", "words"), [(None, "Unsigned."), (SigningKey(bytes(32)), "Signed by an unknown sender")]
)
def test_an_edit_that_is_packed_anew_is_not_the_senders(
    bundle, sender, workspace, tmp_path, run, key, words
):
    trust_sender(workspace, own_fingerprint(sender), "North laboratory")
    _, case, files = parts(bundle)
    packed = container.packed(case.replace(b"Who spoke?", b"Who lied?"), files, None, key)
    (tmp_path / "edited").write_bytes(b"".join(packed))
    said = run("bundle", "import", tmp_path / "edited", workspace=workspace.folder).stdout
    assert words in said and "North" not in said and "verified" not in said.lower()


def test_a_sender_is_unknown_until_trusted_and_after_being_forgotten(
    bundle, sender, workspace, run
):
    fingerprint = run("bundle", "key", workspace=sender.folder).stdout.strip()
    first = import_case(workspace, bundle).origin.sender
    assert (first.fingerprint, first.known) == (fingerprint, False)
    run("bundle", "trust", *fingerprint.split(), "--name", "North", workspace=workspace.folder)
    assert case_origin(workspace, "2031-007").sender.sentence.startswith("Signed by North, ")
    assert run("bundle", "senders", workspace=workspace.folder).stdout == f"{fingerprint}  North\n"
    forget_sender(workspace, fingerprint.lower())
    assert case_origin(workspace, "2031-007").sender == first and verify(workspace).sound
    with pytest.raises(CaseworkError, match="is not a fingerprint"):
        trust_sender(workspace, fingerprint[:19], "North")


def test_a_backup_keeps_the_key_until_it_is_renewed(workspace, tmp_path, engine):
    before = own_fingerprint(workspace)
    backup = Workspace(back_up(workspace, tmp_path / "backup").folder, engine=engine)
    assert renew_key(workspace) == own_fingerprint(workspace) != before == own_fingerprint(backup)


def test_an_encrypted_bundle_is_signed_too(sender, tmp_path):
    export_case(sender, "2031-007", tmp_path / "locked", passphrase="long enough")
    taken = import_case(sender, tmp_path / "locked", name="Back", passphrase="long enough")
    assert taken.origin.sender.sentence.startswith("Signed by this workspace")


def test_released_bundles_and_sealed_workspaces_are_unsigned(workspace, tmp_path, engine):
    assert import_case(workspace, KEPT / "case.tridentcase").origin.sender.fingerprint is None
    sealed = shutil.copytree(KEPT / "workspace", tmp_path / "sealed")
    (sealed / "trident.db").chmod(0o400)
    made = export_case(Workspace(sealed, engine=engine), "Released", tmp_path / "bundle")
    assert made.fingerprint is None and "signer" not in parts(made.path)[0]
