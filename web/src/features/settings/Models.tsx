import { Cpu, Ellipsis, Pencil, Plug, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { call, type Reply } from "../../api/client";
import { useGet } from "../../api/live";
import { asText } from "../../form/inputs";
import type { Json, Schema } from "../../form/schema";
import { SchemaForm } from "../../form/SchemaForm";
import { say, t } from "../../i18n";
import { Button, Check, Empty, Field, Select } from "../../ui/controls";
import { Dialog, openDialog } from "../../ui/dialogs";
import { openMenu } from "../../ui/menu";
import { attempt, report, toast } from "../../ui/toasts";
import { Heading, SavedForm } from "./parts";
import { usePassphrase } from "./Secrets";

type Model = Reply<"/api/models">[number];

const topics = ["settings"];

async function test(name: string) {
  const { ok, seconds, problem } = await call("post", "/api/models/test", { name });
  if (ok) toast(t(`${name} answered in ${seconds} s`, `${name} 已连通，用时 ${seconds} 秒`));
  else report(say(problem));
}

export function Models() {
  const models = useGet("/api/models", {}, { topics }).data;
  const budget = useGet("/api/budget", {}, { topics }).data;
  const used = (models ?? [])
    .filter((model) => model.default)
    .sort((a, b) => (a.default ?? 0) - (b.default ?? 0))
    .map(({ name }) => name);
  const setUsed = (name: string, on: boolean) =>
    attempt(() =>
      call("put", "/api/models/default", {
        body: on ? [...used, name] : used.filter((each) => each !== name),
      }),
    );
  const add = (
    <Button tone="primary" icon={Plus} onClick={() => openDialog(<ModelDialog />)}>
      {t("Connect a model", "连接模型")}
    </Button>
  );
  const limits: Schema = {
    properties: {
      tokens: { type: "integer", title: t("Tokens", "词元数") },
      cost: { type: "number", title: t("Cost", "费用") },
    },
  };
  return (
    <>
      <Heading
        title={t("Models", "模型")}
        text={t(
          "A model is asked only about values still in doubt, and sees only the passages that matter. Those in use are tried in order.",
          "只有拿不准的值才会询问模型，且只发送相关段落。启用的模型会按顺序依次尝试。",
        )}
      >
        {!!models?.length && add}
      </Heading>
      <div className="card list">
        {models?.length === 0 && (
          <Empty
            icon={Cpu}
            title={t("No model is connected", "尚未连接模型")}
            text={t(
              "Sheaf works without one. Connect one for open questions, judgements and drafts.",
              "没有模型也能使用。连接后可以回答开放问题、做判断和起草文字。",
            )}
          >
            {add}
          </Empty>
        )}
        {models?.map((model) => (
          <div key={model.name}>
            <span className="tile violet">{model.default ?? <Cpu />}</span>
            <span className="grow">
              <strong>{model.name}</strong>
              <p className="hint clip">
                {[model.settings.model, model.settings.base_url].filter(Boolean).join(" · ")}
              </p>
            </span>
            {model.from_environment ? (
              <span className="badge">SHEAF_MODEL</span>
            ) : (
              <Check
                label={t("In use", "启用")}
                checked={!!model.default}
                onChange={(on) => setUsed(model.name, on)}
              />
            )}
            <Button icon={Plug} onClick={() => test(model.name)}>
              {t("Test", "测试")}
            </Button>
            <Button
              icon={Ellipsis}
              label={t(`Actions for ${model.name}`, `${model.name} 的操作`)}
              disabled={model.from_environment}
              onClick={(event) =>
                openMenu(event, [
                  {
                    name: t("Change…", "修改…"),
                    icon: Pencil,
                    run: () => openDialog(<ModelDialog model={model} />),
                  },
                  {
                    name: t("Remove", "移除"),
                    icon: Trash2,
                    danger: true,
                    run: () => call("delete", "/api/models", { name: model.name }),
                  },
                ])
              }
            />
          </div>
        ))}
      </div>
      <Heading
        title={t("Budget for each run", "每次运行的预算")}
        text={t(
          "A run pauses when it reaches either limit. Leave one empty for no limit.",
          "达到任一上限时运行会暂停。留空表示不限。",
        )}
      />
      {budget && (
        <SavedForm<Json> saved={budget} onSave={(body) => call("put", "/api/budget", { body })}>
          {(value, onChange) => (
            <div className="across">
              <SchemaForm schema={limits} value={value} onChange={onChange} />
            </div>
          )}
        </SavedForm>
      )}
    </>
  );
}

function ModelDialog({ model }: { model?: Model }) {
  const providers = useGet("/api/providers", {}).data ?? [];
  const [settings, setSettings] = useState<Json>(model?.settings ?? { provider: "openai" });
  const [key, setKey] = useState("");
  const passphrase = usePassphrase(!!key);
  const provider = providers.find(({ name }) => name === settings.provider);
  const local = settings.provider === "local";
  const text = (name: string) => ({
    value: asText(settings[name]),
    spellCheck: false,
    onChange: (event: { target: { value: string } }) =>
      setSettings({ ...settings, [name]: event.target.value }),
  });
  const number = (en: string, zh: string) => ({ type: "number", title: t(en, zh) });
  const more: Schema = {
    properties: {
      name: { type: "string", title: t("What workflows call it", "在工作流中的名称") },
      vision: {
        type: "boolean",
        title: t("Send it pictures of scanned pages", "向它发送扫描页的图片"),
      },
      context: number("Context, in tokens", "上下文长度（词元）"),
      timeout: number("Seconds to wait for a reply", "等待回复的秒数"),
      concurrency: number("Calls at a time", "并发调用数"),
      rate: number("Calls a minute, at most", "每分钟最多调用次数"),
      input_price: number("Price of a million input tokens", "每百万输入词元的价格"),
      output_price: number("Price of a million output tokens", "每百万输出词元的价格"),
    },
  };
  async function save() {
    await passphrase.unlock();
    await call("post", "/api/models", {
      body: { settings: { name: settings.model, ...settings }, key: key || null },
    });
  }
  return (
    <Dialog
      title={model?.name ?? t("Connect a model", "连接模型")}
      action={{ name: t("Save", "保存"), run: save, disabled: !settings.model }}
    >
      <Field label={t("Provider", "服务商")}>
        <Select
          value={settings.provider}
          choices={providers.map(({ name, title }) => [name, title])}
          onChange={(provider) =>
            setSettings({ provider, model: settings.model, ...(model && { name: model.name }) })
          }
        />
      </Field>
      <Field
        label={
          local
            ? t("A GGUF file, or its name on the hub", "GGUF 文件，或它在模型库中的名称")
            : t("Model", "模型")
        }
      >
        <input data-first {...text("model")} />
      </Field>
      {!local && (
        <>
          <Field label={t("Address", "接口地址")}>
            <input placeholder={provider?.base_url} {...text("base_url")} />
          </Field>
          <Field
            label={t("API key", "API 密钥")}
            hint={t(
              "It is kept in the vault, and sent only to that address.",
              "密钥保存在保险库中，只会发送到上面的地址。",
            )}
          >
            <input
              type="password"
              autoComplete="off"
              placeholder={
                settings.secret
                  ? t("Unchanged", "保持不变")
                  : provider?.needs_key
                    ? ""
                    : t("Not needed", "无需填写")
              }
              value={key}
              onChange={(event) => setKey(event.target.value)}
            />
          </Field>
        </>
      )}
      {passphrase.field}
      <details>
        <summary>{t("More settings", "更多设置")}</summary>
        <SchemaForm unfolded schema={more} value={settings} onChange={setSettings} />
      </details>
    </Dialog>
  );
}
