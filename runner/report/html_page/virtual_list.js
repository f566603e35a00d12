// A list box of any length, which holds elements only for the rows in view.

const ROW_HEIGHT = 44;  // as in tests.css
// Browsers limit an element's height. Past this one, a pixel of the scroll bar stands for several.
const TALLEST = 8_000_000;

class VirtualList {
  /**
   * @param {HTMLElement} box
   * @param {(item: number, position: number) => HTMLElement} render
   * @param {(item: number | undefined) => void} onChoose
   * @param {(item: number, isByKey: boolean) => void} onPick when the reader has chosen, and let go of the key
   */
  constructor(box, render, onChoose, onPick) {
    this.box = box;
    this.render = render;
    this.onChoose = onChoose;
    this.onPick = onPick;
    /** @type {number[]} */
    this.items = [];
    this.chosen = 0;
    // Kept apart from scrollTop, which is rounded.
    this.offset = 0;
    this.scrolledTo = 0;
    this.rows = make('div');
    this.window = make('div', 'window', this.rows);
    this.track = box.appendChild(make('div', '', this.window));
    box.addEventListener('scroll', () => this.followScroll());
    box.addEventListener('keydown', (event) => this.press(event));
    new ResizeObserver(() => this.draw()).observe(box);
  }

  /** @param {number[]} items @param {number} chosen */
  show(items, chosen) {
    this.items = items;
    this.offset = 0;
    this.track.style.height = `${Math.min(items.length * ROW_HEIGHT, TALLEST)}px`;
    this.choose(chosen);
  }

  /** @param {number} position */
  choose(position) {
    this.chosen = Math.max(0, Math.min(position, this.items.length - 1));
    const top = this.chosen * ROW_HEIGHT;
    this.offset = Math.max(Math.min(this.offset, top), top + ROW_HEIGHT - this.box.clientHeight);
    this.box.scrollTop = this.offset / this.scale();
    this.scrolledTo = this.box.scrollTop;
    this.draw();
    this.onChoose(this.items[this.chosen]);
  }

  scale() {
    const height = this.items.length * ROW_HEIGHT;
    return height <= TALLEST ? 1 : (height - this.box.clientHeight) / (TALLEST - this.box.clientHeight);
  }

  followScroll() {
    if (this.box.scrollTop === this.scrolledTo) return;
    this.scrolledTo = this.box.scrollTop;
    this.offset = Math.max(0, this.scrolledTo * this.scale());
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    const step = {ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity}[event.key];
    if (step === undefined) return;
    event.preventDefault();
    this.choose(this.chosen + step);
    // Browsers refuse to change the address as fast as a held key repeats.
    this.box.onkeyup = () => {
      this.box.onkeyup = null;
      if (this.items.length > 0) this.onPick(this.items[this.chosen], true);
    };
  }

  draw() {
    const height = this.box.clientHeight;
    const first = Math.floor(this.offset / ROW_HEIGHT);
    const visible = this.items.slice(first, Math.ceil((this.offset + height) / ROW_HEIGHT));
    this.box.removeAttribute('aria-activedescendant');
    fill(this.rows, visible.map((item, at) => this.option(item, first + at)));
    this.rows.style.marginTop = `${first * ROW_HEIGHT - this.offset}px`;
    this.window.style.maxHeight = `${height}px`;
  }

  /** @param {number} item @param {number} position */
  option(item, position) {
    const row = Object.assign(this.render(item, position), {
      id: `${this.box.id}-${position}`,
      role: 'option',
      ariaSelected: String(position === this.chosen),
      ariaPosInSet: String(position + 1),
      ariaSetSize: String(this.items.length),
    });
    row.addEventListener('click', () => {
      this.choose(position);
      this.onPick(item, false);
    });
    if (position === this.chosen) this.box.setAttribute('aria-activedescendant', row.id);
    return row;
  }
}
