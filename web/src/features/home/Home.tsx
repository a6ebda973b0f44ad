import {
  CircleCheck,
  FilePlus,
  FileSignature,
  FolderUp,
  IdCard,
  LayoutTemplate,
  Lock,
  Package,
  Plus,
  ReceiptText,
  Sparkles,
  Table2,
  Workflow,
  type LucideIcon,
} from "lucide-react";
import { count, t } from "../../i18n";
import { openTab } from "../../shell/layout";
import { Button } from "../../ui/controls";
import { StatusCounts } from "../../ui/status";
import { chooseFiles, useUploads } from "../files/upload";
import { useTables } from "../table/tables";
import { newTemplate, useTemplates } from "../templates/templates";
import { openJob, useJobs } from "./JobDialog";

const LOOKS: Record<string, [LucideIcon, string]> = {
  invoice: [ReceiptText, "blue"],
  resume: [IdCard, "green"],
  contract: [FileSignature, "violet"],
  stock: [Package, "amber"],
};
const ORDER = Object.keys(LOOKS);
const place = (name: string) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);

export function Home() {
  const added = useUploads((uploads) => uploads.added.length);
  const jobs = useJobs().sort((a, b) => place(a.name) - place(b.name));
  const templates = useTemplates().data;
  const tables = useTables().data ?? [];
  return (
    <div className="scroll">
      <div className={tables.length ? "home familiar" : "home"}>
        <div className="home-title">
          <h2>{t("Turn documents into a table you can trust", "把文档变成一张可信的表格")}</h2>
          <p>
            {t(
              "Every value links to its place on the page, and doubtful ones are flagged for you.",
              "每个值都能回到原文位置，拿不准的会标出来请你核对。",
            )}
          </p>
        </div>
        <DropZone added={added} />
        <section className="stack tight">
          <h3>
            {added
              ? t("Now choose what to do with them", "接下来，选择要做的事")
              : t("Jobs", "任务")}
          </h3>
          <div className="gallery">
            {jobs.map(({ name, title, description }) => {
              const [Icon, tone] = LOOKS[name] ?? [
                templates?.some((each) => each.name === name) ? LayoutTemplate : Workflow,
                "teal",
              ];
              return (
                <JobCard
                  key={name}
                  icon={Icon}
                  tone={tone}
                  title={title}
                  text={description || t("Your own workflow.", "你自己的工作流。")}
                  onClick={() => openJob({ name })}
                />
              );
            })}
          </div>
          <Button className="add" tone="quiet" icon={Plus} onClick={newTemplate}>
            {t(
              "Another kind of document? Say which fields you want",
              "是别的文档？说说你要哪些字段",
            )}
          </Button>
        </section>
        {tables.length > 0 && (
          <section className="stack tight">
            <h3>{t("Your tables", "你的表格")}</h3>
            <div className="card list">
              {tables.map((table) => (
                <button
                  key={table.id}
                  className="home-table"
                  onClick={() => openTab("table", table.id, table.name)}
                >
                  <Table2 />
                  <strong className="clip">{table.name}</strong>
                  <span className="grow hint">{count(table.rows, "row", "行")}</span>
                  <StatusCounts counts={table.counts} />
                </button>
              ))}
            </div>
          </section>
        )}
        <p className="hint row home-private">
          <Lock />
          {t(
            "Everything is read on this computer. Nothing leaves it unless you connect a model or a host.",
            "所有内容都在本机读取。除非你连接了模型或主机，否则不会有任何数据离开这台电脑。",
          )}
        </p>
      </div>
    </div>
  );
}

function DropZone({ added }: { added: number }) {
  const files = count(added, "file", "个文件");
  return (
    <div className={added ? "drop-zone filled" : "drop-zone"}>
      <div className="sheets" aria-hidden>
        <i />
        <i />
        <i />
        {added > 0 && <CircleCheck />}
      </div>
      <strong role="status">
        {added
          ? t(`Added ${files}`, `已添加 ${files}`)
          : t("Drop a folder here", "把文件夹拖到这里")}
      </strong>
      <p className="muted">
        {t(
          "PDF, scans, photos, Word, Excel, OFD, e-mail and ZIP, in Chinese or English",
          "支持 PDF、扫描件、照片、Word、Excel、OFD、邮件和 ZIP，中英文均可",
        )}
      </p>
      <div className="row">
        <Button
          className="large"
          tone={added ? undefined : "primary"}
          icon={FolderUp}
          onClick={() => chooseFiles(true)}
        >
          {t("Choose a folder", "选择文件夹")}
        </Button>
        <Button className="large" icon={FilePlus} onClick={() => chooseFiles(false)}>
          {t("Choose files", "选择文件")}
        </Button>
        <Button className="large" icon={Sparkles} onClick={() => openJob({ samples: true })}>
          {t("Try the samples", "试试示例")}
        </Button>
      </div>
    </div>
  );
}

function JobCard({
  icon: Icon,
  tone,
  title,
  text,
  onClick,
}: {
  icon: LucideIcon;
  tone: string;
  title: string;
  text: string;
  onClick: () => void;
}) {
  return (
    <button className="card job" onClick={onClick}>
      <span className={`tile ${tone}`}>
        <Icon />
      </span>
      <strong>{title}</strong>
      <span className="hint">{text}</span>
    </button>
  );
}
