import { ChevronRight, Ellipsis, type LucideIcon } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { t } from "../i18n";
import { Button, classes } from "../ui/controls";
import { openMenu, type MenuItem } from "../ui/menu";

interface SectionProps {
  name: string;
  actions?: ReactNode;
  /** It takes the height that the others leave. */
  fills?: boolean;
  folded?: boolean;
  children: ReactNode;
}

/** A part of the left pane. */
export function Section({ name, actions, fills, folded, children }: SectionProps) {
  const [open, setOpen] = useState(!folded);
  return (
    <section className={classes("section", open && (fills ? "fills" : "open"))} aria-label={name}>
      <div className="section-head">
        <button aria-expanded={open} onClick={() => setOpen(!open)}>
          {name}
          <ChevronRight className={classes("chevron", open && "open")} />
        </button>
        {actions}
      </div>
      {open && <div className="section-body">{children}</div>}
    </section>
  );
}

interface EntryProps {
  icon: LucideIcon;
  name: string;
  current?: boolean;
  onOpen: () => void;
  menu?: MenuItem[];
  children?: ReactNode;
}

export function Entry({ icon: Icon, name, current, onOpen, menu, children }: EntryProps) {
  const entry = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (current) entry.current?.scrollIntoView({ block: "nearest" });
  }, [current]);
  return (
    <div
      ref={entry}
      className={classes("entry", current && "current")}
      onContextMenu={menu && ((event) => openMenu(event, menu))}
    >
      <button className="entry-name" aria-current={current} title={name} onClick={onOpen}>
        <Icon />
        <span className="grow clip">{name}</span>
        {children}
      </button>
      {menu && (
        <Button
          className="entry-more"
          icon={Ellipsis}
          label={t(`Actions for ${name}`, `${name} 的操作`)}
          onClick={(event) => openMenu(event, menu)}
        />
      )}
    </div>
  );
}
