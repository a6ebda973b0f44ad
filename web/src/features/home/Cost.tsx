import type { Arguments } from "../../api/client";
import { useAsk, useGet, useSettled } from "../../api/live";
import { count, number, t } from "../../i18n";
import { Notice } from "../../ui/controls";

type Planned = Arguments<"/api/estimate", "post">["body"];

const TYPING_MILLISECONDS = 600;

/** What the run would spend. Nothing is shown, or read, unless a model is connected. */
export function Cost(planned: Planned) {
  const connected = !!useGet("/api/models", {}, { topics: ["settings"] }).data?.length;
  const asked = JSON.stringify(planned);
  const settled = useSettled(asked, TYPING_MILLISECONDS);
  const body = JSON.parse(settled) as Planned;
  const { data, error } = useAsk("/api/estimate", { body }, { enabled: connected });
  if (!connected || error) return null; // Running it names the same fault.
  if (!data || asked !== settled)
    return <Notice>{t("Estimating what the model will cost…", "正在估算模型费用…")}</Notice>;
  if (!data.calls)
    return <Notice>{t("No call to a model is expected.", "预计不会调用模型。")}</Notice>;
  const [calls, tokens] = [count(data.calls, "model call", "次模型调用"), number(data.tokens)];
  const cost = data.cost < 0.01 ? data.cost.toFixed(4) : data.cost.toFixed(2);
  return (
    <Notice>
      {t(`About ${calls} and ${tokens} tokens. `, `预计约 ${calls}、${tokens} 个词元。`)}
      {data.priced
        ? t(`At your model's prices, that costs ${cost}.`, `按模型的单价计算，费用约为 ${cost}。`)
        : t(
            "Give the model its prices in Settings to see the cost.",
            "在设置中填写模型单价，即可看到费用。",
          )}
    </Notice>
  );
}
