import { create } from "zustand";
import { ApiError, eventsOf, send } from "../../api/client";
import { refresh } from "../../api/live";
import type { Exchange, Message, Saying, Subject } from "../../api/schema";
import { t } from "../../i18n";

interface Arriving {
  question: string;
  sayings: Saying[];
  doing?: Message;
  /** Its place in the conversation, where the stored exchange will replace it. */
  at: number;
  stop: () => void;
}

interface ChatEvent {
  saying?: Saying;
  doing?: Message;
  exchange?: Exchange;
  error?: Message;
}

/** Outside the pane, so that an answer goes on arriving while the pane is hidden. */
export const useChat = create<{ typed: string; conversation?: string; arriving?: Arriving }>(
  () => ({
    typed: "",
  }),
);

export async function askAssistant(question: string, subject: Subject, at: number) {
  const aborter = new AbortController();
  let arriving: Arriving = { question, sayings: [], at, stop: () => aborter.abort() };
  useChat.setState({ typed: "", arriving });
  const body = { question, subject, conversation: useChat.getState().conversation };
  try {
    const response = await send("post", "/api/assistant/ask", { body }, aborter.signal);
    for await (const { saying, doing, exchange, error } of eventsOf<ChatEvent>(response)) {
      if (error) throw new ApiError(error);
      if (exchange) {
        useChat.setState({ conversation: exchange.conversation });
        return await refresh(["conversations"]);
      }
      arriving = { ...arriving, doing, sayings: arriving.sayings.concat(saying ?? []) };
      useChat.setState({ arriving });
    }
    throw new Error(t("The answer broke off. Ask again.", "回答中断，请重新提问。"));
  } catch (error) {
    useChat.setState(({ typed }) => ({ typed: typed || question }));
    if (!aborter.signal.aborted) throw error;
  } finally {
    useChat.setState({ arriving: undefined });
  }
}
