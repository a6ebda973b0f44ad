import { useState } from "react";
import { call } from "../../api/client";
import { refresh, useGet } from "../../api/live";
import { number, say, t } from "../../i18n";
import { Button, Field, Notice, Pending, Progress } from "../../ui/controls";
import { Heading } from "../settings/parts";

export function MeaningSettings() {
  const [typed, setTyped] = useState<string>();
  const [busy, setBusy] = useState(false);
  const status = useGet(
    "/api/search/status",
    {},
    {
      topics: ["search", "vectors", "settings"],
      version: String(busy),
      keep: true,
      pollWhile: ({ download }) => busy || !!download,
    },
  );
  if (!status.data) return <Pending query={status} />;
  const { model, default_model, passages, embedded, download, problem } = status.data;
  const wanted = typed ?? model ?? default_model;

  async function turn(on: boolean) {
    setBusy(true);
    await call("put", "/api/search/meaning", { body: { on, model: wanted } }).finally(() =>
      setBusy(false),
    );
    await refresh(["settings"]);
    setTyped(undefined);
  }
  const downloading = t("Downloading the model", "正在下载模型");
  const ready = t(
    `${number(embedded)} of ${number(passages)} passages can be found by meaning.`,
    `共 ${number(passages)} 个段落，${number(embedded)} 个可按语义搜索。`,
  );
  return (
    <>
      <Heading
        title={t("Search by meaning", "语义搜索")}
        text={t(
          "Keyword search always works. Meaning search also finds passages that use other words. It downloads a small model once, and runs on this computer.",
          "关键词搜索始终可用。语义搜索还能找到措辞不同的段落。只需下载一次小模型，之后在本机运行。",
        )}
      />
      <div className="card padded stack">
        <Field
          label={t("Embedding model", "向量模型")}
          hint={t(
            "A name on the Hugging Face hub, or a folder with tokenizer.json and model.onnx.",
            "Hugging Face 上的名称，或含有 tokenizer.json 和 model.onnx 的文件夹。",
          )}
        >
          <input value={wanted} onChange={(event) => setTyped(event.target.value)} />
        </Field>
        {problem && <Notice tone="warning">{say(problem)}</Notice>}
        {download && <Progress label={downloading} share={download[0] / (download[1] || 1)} />}
        {model && embedded < passages && <Progress label={ready} share={embedded / passages} />}
        <div className="row">
          <span className="grow muted" role="status">
            {download ? downloading : model ? ready : t("It is off.", "未开启。")}
          </span>
          {model && <Button onClick={() => turn(false)}>{t("Turn off", "关闭")}</Button>}
          {(wanted !== model || problem) && (
            <Button tone="primary" disabled={busy} onClick={() => turn(true)}>
              {model ? t("Use this model", "使用此模型") : t("Turn on", "开启")}
            </Button>
          )}
        </div>
      </div>
    </>
  );
}
