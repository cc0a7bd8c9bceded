// Auctions overlap. Bids mostly rise by a little, and some auctions close early.
import { MINUTE, type Scenario, SECOND, type Simulation, START, turtleOf } from '../simulation.js';

const NAMESPACE = 'http://example.org/auction#';
/** As items.ttl has it. */
const WATCHED = 1;
/** One of exactly an hour is not within the hour. */
const MINUTES_OPEN = [25, 59, 60, 90, 150];

function auction(simulation: Simulation, number: number): void {
  const item = `:item${number}`;
  const iri = NAMESPACE + item.slice(1);
  const opened = START + number * 7 * MINUTE;
  const [minutes] = simulation.shuffled(MINUTES_OPEN);
  const closed = opened + minutes * MINUTE;
  const pause = (): number => simulation.between(30, 600) * SECOND;
  const times: number[] = [];
  let price = simulation.between(100, 900);
  simulation.emit('Open', opened, { item });
  for (let time = opened + pause(); time < closed; time += pause()) {
    const isJump = times.length > 0 && simulation.between(1, 8) === 1;
    price += Math.floor((price * (isJump ? simulation.between(12, 40) : simulation.between(1, 9))) / 100);
    simulation.emit('Bid', time, { item, price, bidder: `:bidder${simulation.between(1, 50)}` });
    times.push(time);
    if (isJump) simulation.plant('JumpBid', time, { item: iri, to: price });
    if (number === WATCHED) simulation.plant('WatchedBid', time, { price });
  }
  simulation.emit('Close', closed, { item });
  if (minutes < 60) simulation.plant('QuickSale', closed, { item: iri, minutes });
  if (number !== WATCHED) return;
  for (let end = opened; end <= closed + 15 * MINUTE; end += MINUTE) {
    const bids = times.filter((time) => time >= end - 15 * MINUTE && time < end).length;
    if (bids > 0) simulation.plant('RecentBids', end - 1, { bids });
  }
}

export const auctions: Scenario = {
  simulate(simulation, count) {
    for (let number = 1; number <= count; number++) auction(simulation, number);
  },
  files: (simulation) => ({
    'open.ttl': turtleOf(NAMESPACE, simulation.events('Open')),
    'bids.ttl': turtleOf(NAMESPACE, simulation.events('Bid')),
    'close.ttl': turtleOf(NAMESPACE, simulation.events('Close')),
  }),
};
