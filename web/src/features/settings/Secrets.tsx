import { KeyRound, LockOpen, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/client";
import { useGet } from "../../api/live";
import { t } from "../../i18n";
import { Button, Empty, Field } from "../../ui/controls";
import { confirm, Dialog, openDialog } from "../../ui/dialogs";
import { Heading } from "./parts";

const useLocked = () => useGet("/api/vault/locked", {}, { topics: ["settings"] }).data;

/** The field that asks for the vault's passphrase, where there is no keyring to hold its key. */
export function usePassphrase(needed: boolean) {
  const asks = useLocked() && needed;
  const [passphrase, setPassphrase] = useState("");
  return {
    unlock: async () => asks && call("post", "/api/vault/unlock", { body: { passphrase } }),
    field: asks && (
      <Field
        label={t("The vault's passphrase", "保险库口令")}
        hint={t(
          "This computer has no keyring. The first passphrase that you give becomes the vault's.",
          "这台电脑没有系统钥匙串。首次输入的口令将成为保险库的口令。",
        )}
      >
        <input
          type="password"
          autoComplete="off"
          value={passphrase}
          onChange={(event) => setPassphrase(event.target.value)}
        />
      </Field>
    ),
  };
}

function UnlockDialog() {
  const { unlock, field } = usePassphrase(true);
  return (
    <Dialog
      title={t("Unlock the vault", "解锁保险库")}
      action={{ name: t("Unlock", "解锁"), run: unlock }}
    >
      {field}
    </Dialog>
  );
}

function SecretDialog() {
  const [body, setBody] = useState({ name: "", host: "", value: "" });
  const passphrase = usePassphrase(true);
  const text = (key: keyof typeof body) => ({
    value: body[key],
    onChange: (event: { target: { value: string } }) =>
      setBody({ ...body, [key]: event.target.value }),
  });
  async function save() {
    await passphrase.unlock();
    await call("post", "/api/secrets", { body });
  }
  return (
    <Dialog
      title={t("Add a secret", "添加密钥")}
      action={{ name: t("Save", "保存"), run: save, disabled: !Object.values(body).every(Boolean) }}
    >
      <Field label={t("Name", "名称")}>
        <input {...text("name")} />
      </Field>
      <Field label={t("The only host that may receive it", "允许接收它的主机")}>
        <input placeholder="api.example.com" {...text("host")} />
      </Field>
      <Field label={t("Value", "值")}>
        <input type="password" autoComplete="off" {...text("value")} />
      </Field>
      {passphrase.field}
    </Dialog>
  );
}

export function Secrets() {
  const secrets = useGet("/api/secrets", {}, { topics: ["settings"] }).data;
  const locked = useLocked();
  const remove = (name: string) =>
    confirm(
      t(`Remove the secret ${name}?`, `删除密钥“${name}”？`),
      t("Whatever uses it will stop working.", "用到它的模型和节点将无法工作。"),
      t("Remove", "删除"),
      () => call("delete", "/api/secrets", { name }),
    );
  return (
    <>
      <Heading
        title={t("Secrets", "密钥")}
        text={t(
          "Keys are encrypted outside the workspace, bound to one host, and never shown again.",
          "密钥加密保存在工作区之外，只发给绑定的主机，保存后不再显示。",
        )}
      >
        {locked && !!secrets?.length && (
          <Button icon={LockOpen} onClick={() => openDialog(<UnlockDialog />)}>
            {t("Unlock", "解锁")}
          </Button>
        )}
        <Button icon={Plus} onClick={() => openDialog(<SecretDialog />)}>
          {t("Add a secret", "添加密钥")}
        </Button>
      </Heading>
      <div className="card list">
        {secrets?.length === 0 && (
          <Empty
            icon={KeyRound}
            title={t("No secrets", "没有密钥")}
            text={t(
              "Add one when a workflow calls a service that needs a key.",
              "工作流要调用需要密钥的服务时，再来添加。",
            )}
          />
        )}
        {secrets?.map(({ name, host }) => (
          <div key={name}>
            <KeyRound className="muted" />
            <strong className="clip">{name}</strong>
            <span className="grow clip muted">{host}</span>
            <Button
              icon={Trash2}
              label={t(`Remove ${name}`, `删除 ${name}`)}
              onClick={() => remove(name)}
            />
          </div>
        ))}
      </div>
    </>
  );
}
