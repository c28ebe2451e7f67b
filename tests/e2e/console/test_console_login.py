"""Signing in and out, and what ends a login."""

from selenium.webdriver.common.keys import Keys

from harness.issuer import SigningKey, issuer_env, key_set, publish
from harness.server import SECURED
from harness.users import allow, new_user
from harness.waiting import eventually

TOKENS_MAX = 64


def stored(browser):
    return browser.run("return JSON.stringify([localStorage, sessionStorage, document.cookie])")


def tokens_of(client, user):
    return client.get(f"{user.path}/tokens").expect(200).json()


def paste(browser, token):
    browser.fill({"Token": token})
    browser.click("Sign in")


def test_a_password_is_exchanged_for_a_token_that_signing_out_revokes(browser, server, client):
    user = new_user(server, password="pässword: 密码")
    browser.open(server, "/access").find("input", "User")
    browser.press(user.name, Keys.TAB, "wrong", Keys.ENTER)
    browser.see("Wrong user or password.")
    browser.sign_in(user.name, user.password).row("console", "this login")
    [token] = tokens_of(client, user)
    assert token["expires_at_ms"] - token["created_at_ms"] == 8 * 3_600_000
    assert "ssword" not in stored(browser) and user.credentials.split()[1] not in stored(browser)

    browser.driver.refresh()
    browser.click("Sign out")
    browser.find("input", "Password")
    eventually(lambda: tokens_of(client, user) == [], "the token to be revoked")
    assert "leat_" not in stored(browser)


def test_the_first_field_has_the_focus_whenever_it_appears(browser, server):
    def has_focus(label):
        return browser.find("input", label) == browser.driver.switch_to.active_element

    browser.open(server)
    assert has_focus("User")
    browser.sign_in().click("Sign out")
    assert has_focus("User")
    browser.click("Use a token")
    assert has_focus("Token")


def test_a_login_that_ends_says_so_and_the_next_one_returns_to_the_page(browser, server, user_with,
                                                                        topic):
    user = user_with(allow("consume", topic.name))
    browser.open(server, f"/topics/{topic.name}/messages").sign_in(user.name, user.password)
    browser.see("No unacked messages")
    user.revoke_tokens()
    browser.see("Your login has expired or was revoked.")
    browser.sign_in(user.name, user.password).see("No unacked messages")


def test_a_pasted_token_is_kept_by_its_tab_alone_and_not_revoked(browser, server, user_with):
    token = user_with(allow("admin")).new_token(grants=[allow("consume", "logs.*")])
    browser.open(server, "/access").click("Use a token")
    paste(browser, "leat_nonsense")
    browser.see("That token is wrong, revoked or expired.")
    paste(browser, f" {token.secret} ")
    browser.see("consume logs.*")
    assert browser.all("a", "Users") == []
    assert browser.run("return localStorage.length") == 0
    browser.click("Sign out")
    browser.find("input", "Password")
    token.client().get("/v1/whoami").expect(200)


def test_a_jwt_signs_in(browser, new_server, tmp_path):
    key = SigningKey()
    keys = publish(tmp_path / "keys.json", key_set(key))
    server = new_server(env={**SECURED, **issuer_env(keys)}).start()
    browser.open(server).click("Use a token")
    paste(browser, key.sign("admin").split()[1])
    browser.see("No topics yet")


def test_at_the_limit_of_tokens_only_the_oldest_console_login_makes_room(browser, server, client,
                                                                         user_with):
    user = user_with()
    user.new_token(name="console")
    oldest = user.new_token(name="console", ttl_ms=8 * 3_600_000).created["id"]
    for _ in range(TOKENS_MAX - 2):
        user.new_token()
    before = {token["id"] for token in tokens_of(client, user)}
    browser.open(server).sign_in(user.name, user.password)
    assert before - {token["id"] for token in tokens_of(client, user)} == {oldest}
