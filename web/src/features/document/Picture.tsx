import { useQuery } from "@tanstack/react-query";
import { LoaderCircle } from "lucide-react";
import { memo, useCallback, useState, type CSSProperties, type PointerEvent } from "react";
import { call, send } from "../../api/client";
import type { Box, Page } from "../../api/types";
import { t } from "../../i18n";
import { Notice } from "../../ui/controls";
import { attempt, report } from "../../ui/toasts";
import { blockName, OpenAsTable } from "./Blocks";
import { useCentred, type PageSize, type Showing } from "./PageView";

// A press that moves fewer pixels than this is a click.
const CLICK_PIXELS = 4;

export function Picture({
  size,
  page,
  showing,
}: {
  size: PageSize;
  page?: Page;
  showing: Showing;
}) {
  const { file, zoom, marks, focus, onPick } = showing;
  const centred = useCentred<HTMLDivElement>(showing);
  const [drawn, setDrawn] = useState<Box>();
  const placed = ([x0, top, x1, bottom]: Box): CSSProperties => ({
    left: x0 * zoom,
    top: top * zoom,
    width: (x1 - x0) * zoom,
    height: (bottom - top) * zoom,
  });

  function onPointerDown(down: PointerEvent<HTMLElement>) {
    if (!onPick || down.button !== 0 || (down.target as Element).closest("button")) return;
    const layer = down.currentTarget;
    const { left, top } = layer.getBoundingClientRect();
    function boxTo(to: { clientX: number; clientY: number }): Box {
      const end =
        Math.hypot(to.clientX - down.clientX, to.clientY - down.clientY) < CLICK_PIXELS ? down : to;
      const xs = [down, end].map(({ clientX }) => (clientX - left) / zoom);
      const ys = [down, end].map(({ clientY }) => (clientY - top) / zoom);
      return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
    }
    layer.setPointerCapture(down.pointerId);
    layer.onpointermove = (move) => setDrawn(boxTo(move));
    layer.onpointerup = (up) => {
      layer.onpointermove = layer.onpointerup = null;
      setDrawn(undefined);
      const box = boxTo(up);
      attempt(async () => {
        const evidence = await call("post", "/api/files/{file}/pages/{page}/evidence", {
          file,
          page: size.number,
          body: box,
        });
        if (evidence) await onPick(evidence);
        else if (box[0] !== box[2])
          report(
            t(
              "No text was read there. Type the value instead.",
              "该处没有识别出文字，请直接输入。",
            ),
          );
      });
    };
  }
  return (
    <div
      className="layers"
      onPointerDown={onPointerDown}
      onMouseDown={(event) => onPick && event.preventDefault()}
    >
      <PageImage number={size.number} showing={showing} />
      {page && (
        <div className="text-layer" style={{ scale: zoom }}>
          <Lines lines={page.lines} />
        </div>
      )}
      {showing.structure &&
        page?.blocks.map((block, index) => (
          <div key={index} className={`block-box ${block.kind}`} style={placed(block.box)}>
            <span className="block-name" title={blockName(block.kind)}>
              {index + 1}
            </span>
            {block.table != null && (
              <OpenAsTable file={file} page={page.number} table={block.table} />
            )}
          </div>
        ))}
      {showing.structure &&
        page?.tables?.flatMap((table, number) =>
          table.cells.map((cell, index) => (
            <div key={`${number}.${index}`} className="cell-box" style={placed(cell[5])} />
          )),
        )}
      {marks.map(
        ({ evidence, tone, label }, index) =>
          evidence.box && (
            <div
              key={index}
              ref={evidence === focus ? centred : undefined}
              className={`mark ${tone}`}
              style={placed(evidence.box)}
            >
              {label && <span>{label}</span>}
            </div>
          ),
      )}
      {drawn && <div className="mark drawn" style={placed(drawn)} />}
    </div>
  );
}

function PageImage({
  number,
  showing: { file, version, zoom },
}: {
  number: number;
  showing: Showing;
}) {
  // Whole steps, so that resizing a pane does not render the page again and again.
  const scale = Math.min(4, Math.max(2, Math.ceil(zoom * devicePixelRatio)));
  const { data: image, error } = useQuery({
    queryKey: ["image", file, version, number, scale],
    queryFn: async ({ signal }) =>
      (
        await send(
          "get",
          "/api/files/{file}/pages/{page}/image",
          { file, page: number, scale },
          signal,
        )
      ).blob(),
    placeholderData: (last) => last,
  });
  const show = useCallback(
    (element: HTMLImageElement) => {
      const address = (element.src = URL.createObjectURL(image as Blob));
      return () => URL.revokeObjectURL(address);
    },
    [image],
  );
  if (error) return <Notice tone="error">{error.message}</Notice>;
  if (!image) return <LoaderCircle className="spin" />;
  return <img ref={show} alt={t(`Page ${number}`, `第 ${number} 页`)} draggable={false} />;
}

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
const LAYER_FONT_PIXELS = 20; // Above any browser's smallest font size; each line is then scaled.
ruler.font = `${LAYER_FONT_PIXELS}px sans-serif`;

/** Invisible text, stretched over the picture's own, so that it can be selected. */
const Lines = memo(function Lines({ lines }: { lines: Page["lines"] }) {
  return lines.map(([text, [x0, top, x1, bottom]], index) => (
    <span
      key={index}
      data-line={index}
      style={{
        left: x0,
        top,
        font: `${LAYER_FONT_PIXELS}px/1 sans-serif`,
        scale: `${(x1 - x0) / (ruler.measureText(text).width || 1)} ${(bottom - top) / LAYER_FONT_PIXELS}`,
      }}
    >
      {text}
      <br />
    </span>
  ));
});
