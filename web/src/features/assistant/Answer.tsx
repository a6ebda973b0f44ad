import { call } from "../../api/client";
import { refresh } from "../../api/live";
import type { Citation, Exchange, Figures, Proposal, Saying } from "../../api/schema";
import { say, t } from "../../i18n";
import { openSettings } from "../../shell/layout";
import { Button, Notice } from "../../ui/controls";
import { openDocument } from "../document/feature";
import { placeName } from "../search/SearchTab";

const open = ({ file_id, marks }: Citation) => openDocument(file_id, ...marks);

export function Answer({ exchange }: { exchange: Exchange }) {
  const { question, sayings, passages, figures, proposals, notes } = exchange;
  return (
    <>
      <p className="question">{question}</p>
      <Sayings sayings={sayings} />
      {passages.map((passage, at) => (
        <Source key={at} citation={passage} />
      ))}
      {figures.map((each, at) => (
        <Sums key={at} figures={each} />
      ))}
      {proposals.map((proposal) => (
        <Change key={proposal.id} proposal={proposal} />
      ))}
      {notes.map((note, at) => (
        <Notice key={at} tone={note.code === "model.none" ? "info" : "warning"}>
          <p>{say(note)}</p>
          {note.code === "model.none" && (
            <Button onClick={() => openSettings("models")}>
              {t("Connect a model", "连接模型")}
            </Button>
          )}
        </Notice>
      ))}
    </>
  );
}

export function Sayings({ sayings }: { sayings: Saying[] }) {
  const cited = new Map(
    sayings.flatMap(({ citation }) => (citation ? [[JSON.stringify(citation), citation]] : [])),
  );
  if (!sayings.length) return null;
  return (
    <>
      <p className="sayings">
        {sayings.map(({ text, citation }, at) => {
          if (!citation) return text;
          const number = [...cited.keys()].indexOf(JSON.stringify(citation)) + 1;
          return (
            <button
              key={at}
              className="cite"
              aria-label={t(`Source ${number}`, `出处 ${number}`)}
              title={citation.quote}
              onClick={() => open(citation)}
            >
              {number}
            </button>
          );
        })}
      </p>
      {[...cited.values()].map((citation, at) => (
        <Source key={at} citation={citation} number={at + 1} />
      ))}
    </>
  );
}

function Source({ citation, number }: { citation: Citation; number?: number }) {
  return (
    <button className="chat-source" onClick={() => open(citation)}>
      <strong>
        {number && `${number} · `}
        {placeName(citation)}
      </strong>
      {citation.quote}
    </button>
  );
}

function Sums({ figures: { table, conditions, headings, rows, notes } }: { figures: Figures }) {
  const of = [table, ...conditions].join("; ");
  const caption = t(`From the table ${of}`, `来自表格 ${of}`);
  return (
    <div className="card chat-card" role="group" aria-label={caption} tabIndex={0}>
      <strong>{caption}</strong>
      <table>
        <thead>
          <tr>
            {headings.map((heading, at) => (
              <th key={at}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={at}>
              {row.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p className="muted">{notes.map(say).join(" ")}</p>
    </div>
  );
}

function Change({ proposal: { id = 0, preview, state } }: { proposal: Proposal }) {
  const applied = state === "applied";
  async function act() {
    const verb = applied ? "undo" : "apply";
    await call("post", `/api/assistant/proposals/{number}/${verb}`, { number: id });
    await refresh(["conversations"]);
  }
  const states = {
    proposed: t("Not done yet", "尚未执行"),
    working: t("Working…", "正在处理…"),
    applied: t("Done", "已执行"),
    undone: t("Undone", "已撤销"),
  };
  return (
    <div className="card chat-card" role="group" aria-label={say(preview.title)}>
      <strong>{say(preview.title)}</strong>
      {preview.details.map((detail, at) => (
        <p key={at}>{say(detail)}</p>
      ))}
      <div className="row">
        <span className="grow muted">{states[state ?? "proposed"]}</span>
        <Button tone={applied ? undefined : "primary"} disabled={state === "working"} onClick={act}>
          {applied ? t("Undo", "撤销") : t("Apply", "执行")}
        </Button>
      </div>
    </div>
  );
}
