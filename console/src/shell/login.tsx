import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { hasStatus } from "../api/client";
import { signInWithPassword, signInWithToken } from "../api/session";
import { Field, Notice, PageHeader, Problem } from "../ui/basics";
import { useSubmit } from "../ui/form";

function PasswordFields() {
  return (
    <>
      <Field label="User">
        <input name="username" autocomplete="username" autocapitalize="none" required />
      </Field>
      <Field label="Password">
        <input name="password" type="password" autocomplete="current-password" required />
      </Field>
    </>
  );
}

function TokenField() {
  return (
    <Field label="Token" hint="One of Leat's, or a JWT from your identity provider.">
      <input name="token" type="password" autocomplete="off" required pattern="\s*[!-~]+\s*" />
    </Field>
  );
}

export function Login({ hasExpired }: { hasExpired: boolean }) {
  const [usesToken, setUsesToken] = useState(false);
  const { error, isBusy, onSubmit } = useSubmit(async (fields) => {
    try {
      if (usesToken) await signInWithToken({ token: fields.text("token") });
      else await signInWithPassword(fields.text("username"), fields.raw("password"));
    } catch (cause) {
      if (!hasStatus(cause, 401)) throw cause;
      throw new Error(
        usesToken ? "That token is wrong, revoked or expired" : "Wrong user or password",
      );
    }
  });
  // `autofocus` would miss the first keys, and works only once in a page's life.
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector("input")?.focus(), [usesToken]);
  return (
    <main class="login">
      <form ref={form} class="card stack" onSubmit={onSubmit}>
        <img src="icon.svg" alt="Leat" width={40} height={40} />
        <PageHeader title="Sign in" note={location.host} />
        {hasExpired && !error && (
          <Notice tone="warn">Your login has expired or was revoked. Sign in again.</Notice>
        )}
        {usesToken ? <TokenField /> : <PasswordFields />}
        <Problem error={error} />
        <button class="primary" aria-disabled={isBusy}>
          Sign in
        </button>
        <button type="button" class="quiet" onClick={() => setUsesToken(!usesToken)}>
          {usesToken ? "Use a password" : "Use a token"}
        </button>
      </form>
    </main>
  );
}
