"""In office mode: the accounts, the audit log, and the user's own password."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.views.records.password import new_password
from dashboard.widgets import fields, text
from pipelines.i18n import _
from pipelines.office import accounts, audit, units
from pipelines.office.access import ROLES, Account, Office
from pipelines.reports.records import audit_table


def page() -> None:
    """Draw the page."""
    st.title(_("Accounts and log"))
    office = session.tab().desks.own.office
    account = office.account
    text.answer(f"{account.name} · {ROLES[account.role]} · {account.unit or _('The whole office')}")
    parts = {"accounts": _("Accounts")} if office.may("administer") else {}
    parts |= {"log": _("Audit log")} if office.may("supervise") else {}
    part = fields.switch(_("Accounts and log"), "office", parts | {"password": _("My password")})
    {"accounts": _accounts, "log": _log, "password": _own_password}[part](office)


def _accounts(office: Office) -> None:
    listing, known = st.container(), {account.name: account for account in accounts.accounts(office)}
    adding, changing = st.columns(2, border=True)
    with adding, text.problems():
        st.subheader(_("Add an account"))
        with st.form(f"add-account-{len(known)}", border=False):
            account = _role_and_unit(office, Account(st.text_input(_("Account's name"), max_chars=40), "officer"))
            typed = new_password(_("A first password"), f"account-{len(known)}")
            if st.form_submit_button(_("Add the account"), type="primary"):
                accounts.add(office, account.name, account.role, account.unit, typed())
                st.rerun()
    with changing, text.problems():
        st.subheader(_("Change an account"))
        if name := st.selectbox(_("Account"), known, None, placeholder=_("Choose…")):
            with st.form(f"account-{name}", border=False):
                account = _role_and_unit(office, known[name])
                disabled = st.checkbox(_("Disabled"), account.disabled)
                typed = new_password(_("A new password, or blank to leave it"), f"reset-{name}")
                if st.form_submit_button(_("Save")):
                    if typed():
                        accounts.reset_password(office, name, typed())
                    accounts.change(office, replace(account, disabled=disabled))
                    st.success(_("Saved."))
    with listing:
        rows = (
            [one.name, ROLES[one.role], one.unit or _("The whole office"), _("Disabled") if one.disabled else ""]
            for one in accounts.accounts(office)
        )
        text.table(pd.DataFrame(rows, columns=[_("Account"), _("Role"), _("Unit"), ""]), height=260)


def _role_and_unit(office: Office, account: Account) -> Account:
    roles, paths = list(ROLES), ["", *units.units(office)]
    role = st.selectbox(
        _("Role"),
        roles,
        roles.index(account.role),
        lambda one: str(ROLES[one]),
        help=_(
            "An officer sees their own unit. A supervisor also sees the units below, chooses the model in use and "
            "reads the log. An administrator looks after accounts and backups, and sees no records."
        ),
    )
    unit = st.selectbox(
        _("Unit"),
        paths,
        paths.index(account.unit),
        lambda path: path or _("The whole office"),
        accept_new_options=True,
        help=_("Type a new unit's name. For one under another, write both with a slash between."),
    )
    return replace(account, role=role, unit=unit or "")


def _log(office: Office) -> None:
    with st.container(horizontal=True):
        account = st.text_input(_("Account"))
        event = st.selectbox(_("Event"), audit.EVENTS, None, lambda one: str(audit.EVENTS[one]), placeholder=_("All"))
        until = st.date_input(_("To"), None, format="YYYY-MM-DD")
        number = st.number_input(_("Page"), 1)
    most = fields.PAGE_ROWS
    entries = audit.entries(office, account=account, event=event, until=until, most=most, skip=(number - 1) * most)
    text.table(audit_table(entries))


def _own_password(office: Office) -> None:
    with st.form("own-password", width=420), text.problems():
        current = st.text_input(_("The current password"), type="password")
        typed = new_password(_("The new password"), "own")
        text.hint(_("You will then be asked to sign in with the new one."))
        if st.form_submit_button(_("Change the password"), type="primary"):
            accounts.change_own_password(office, current, typed())
            st.rerun()
