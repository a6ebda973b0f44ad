export type Language = "en" | "zh";

/** Anything that the server words in both languages. */
export interface Worded {
  en?: string;
  zh?: string;
}

let current: Language = navigator.language.startsWith("zh") ? "zh" : "en";

export const language = () => current;

/** The app is drawn afresh after this, so text needs no subscription. */
export function setLanguage(chosen: Language) {
  current = chosen;
  document.documentElement.lang = chosen === "zh" ? "zh-CN" : "en";
}

/** Each string is written in both languages where it is used, so that neither can be missing. */
export const t = (en: string, zh: string) => (current === "zh" ? zh : en);

export const say = (words?: Worded | null) => (current === "zh" && words?.zh) || words?.en || "";

export const number = (value: number) => value.toLocaleString("en-US");

/** `count(2, "row", "行")` is "2 rows" or "2 行". */
export const count = (value: number, en: string, zh: string) =>
  t(`${number(value)} ${en}${value === 1 ? "" : "s"}`, `${number(value)} ${zh}`);

/** An ISO time, or seconds since 1970. */
export function moment(time: string | number) {
  const date = new Date(typeof time === "number" ? time * 1000 : time);
  return date.toLocaleString(t("en-GB", "zh-CN"), {
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
  });
}
