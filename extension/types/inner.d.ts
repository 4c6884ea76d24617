// Messages that stay inside the extension.

interface Address {
  port: number;
  token: string;
}

/** What outlives the worker, in session storage. */
interface Stored {
  address?: Address;
  states?: Record<string, TabState>;
  challenges?: Record<string, string>;
  reports?: StepReport[];
}

/** The person's choices, in local storage. */
interface Chosen {
  sites?: string[];
  watches?: boolean;
}

/** What the guard knows of tabs, by their ids. */
interface Kept {
  supervised: Set<number>;
  released: Set<number>;
  cancelled: Set<number>;
  driven: Map<number, number>;
}

interface KeptTab {
  isReleased: boolean;
  isCancelled: boolean;
  /** Absent unless an agent took the tab by itself. */
  group?: number;
}

/** The check that one frame shows, and enough to tell whether the frame itself can be seen. */
interface Sight {
  vendor: string | null;
  depth: number;
  size: [number, number];
  frames: [number, number][];
}

interface FrameEvent {
  type: "event";
  id: string;
  at: number;
  event: PageEvent;
  /** It happened before the frame knew the tab's state. */
  isEarly: boolean;
}

/** `missed` answers `settle` when a press came before the recorder. */
type FrameResult = Reply["result"] | { kind: "missed" };
type FromFrame =
  | FrameEvent
  | { type: "sight"; sight: Sight }
  | { type: "press"; isUnreported: boolean }
  | { type: "reply"; id: number; result: FrameResult };
type ToFrame =
  { type: "state"; state: TabState | null } | { type: "check_press"; isChecked: boolean } | Ack | Omit<Call, "tab">;

/** What a frame's content script offers to that of a same-origin parent. */
interface FrameGlobals {
  /** Null for a field that must be masked unseen. */
  pictureField(field: HTMLElement): SeenField | null;
}

type Status =
  | TabState["mode"]
  | "unsupervised"
  | "lost"
  | "offline"
  | "unpaired"
  | "not_found"
  | "pairing"
  | "update_app"
  | "update_extension"
  | "elsewhere";
type PopupButton = Press["button"] | "pair" | "always" | "not_always" | "watch" | "not_watch";

interface FromPopup {
  tabId: number;
  url?: string;
  button?: PopupButton;
}

interface PopupView {
  status: Status;
  code: string;
  /** Whether the tab's site is always supervised; null where that cannot be set. */
  always: boolean | null;
  canRelease: boolean;
  /** Whether agents are watched for; null where the browser is not paired. */
  watches: boolean | null;
  isLinked: boolean;
  tabs: { title: string; isGuarded: boolean }[];
}

/** What kinds of element a cell stands in. `column` is a table's head, and `aside` the site's navigation or footer. */
type Marks = Partial<Record<"heading" | "column" | "link" | "button" | "folded" | "address" | "aside", true>> & {
  /** The box around it that the markup calls a delivery address. */
  deliveryBox?: number;
};

/** A run of text, or a field. */
interface Cell extends Marks {
  text: string;
  /** The elements around it, outermost first, each as `tag.number`. */
  path: string[];
  /** The text of the picture just before it, if there is one. */
  picture?: string;
  /** Of a figure: how large and bold it is set, and whether the markup calls it a total. */
  weight?: number;
  namedTotal?: boolean;
  field?: { kind: "radio" | "checkbox" | "entry"; ticked: boolean; label: string; names: string };
}
