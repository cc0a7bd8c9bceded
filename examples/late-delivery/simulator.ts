// Orders of all sizes are shipped, and arrive in time, late or never.
import { DAY, HOUR, iso, type Scenario, START } from '../simulation.js';

const NAMESPACE = 'http://example.org/shop#';
/** As carriers.ttl has them. */
const CARRIERS = Object.entries({ road: 'Road freight', rail: 'Rail freight' });
/** Exactly 48 hours is too late. */
const HOURS_UNDER_WAY = [5, 20, 30, 47, 48, 70, Number.POSITIVE_INFINITY];
const COLUMNS = ['order', 'items', 'carrier'];

export const lateDelivery: Scenario = {
  simulate(simulation, count) {
    for (let order = 1; order <= count; order++) {
      const ordered = START + order * HOUR;
      const shipped = ordered + simulation.between(1, 96) * HOUR;
      const items = simulation.between(1, 14);
      const [[carrier, name]] = simulation.shuffled(CARRIERS);
      const [hours] = simulation.shuffled(HOURS_UNDER_WAY);
      simulation.emit('Ordered', ordered, { order, items });
      simulation.emit('Shipped', shipped, { order, carrier: NAMESPACE + carrier });
      if (Number.isFinite(hours)) simulation.emit('Delivered', shipped + hours * HOUR, { order });
      if (items < 10 && hours >= 48) simulation.plant('LateDelivery', shipped + 2 * DAY, { order, carrier: name });
    }
  },
  files(simulation) {
    const rows = simulation
      .events()
      .map((event) => [event.id, event.type, iso(event.time), ...COLUMNS.map((name) => event[name])]);
    return { 'orders.csv': [['id', 'type', 'time', ...COLUMNS], ...rows].map((row) => `${row.join(',')}\n`).join('') };
  },
};
