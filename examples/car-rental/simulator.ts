// Each hour every car of fleet.rdf is rented, driven, parked and returned. Most of the trips have a story.
import { HOUR, MINUTE, type Scenario, SECOND, type Simulation, START, turtleOf } from '../simulation.js';

export const NAMESPACE = 'http://example.org/rental#';

const STORIES = ['reckless', 'puncture', 'engine', 'accident', 'handbrake', 'staff'] as const;
/** By car, as fleet.rdf has them. */
const MAX_RPM = [4200, 5500, 7000, 4200, 5500, 7000];
const SERVICE_AT = [30_000, 60_000, 60_000, 60_000, 60_000, 60_000];
const ODOMETER_AT_START = 29_990;
const KM_PER_TRIP = 10;
/** In km/h, five seconds apart. */
const CALM_SPEEDS = [0, 20, 40, 50, 50, 70, 90, 90, 80, 60, 40, 40, 20, 0];
const LEAK_PER_MINUTE = 4;

class Trip {
  private readonly car: string;
  private readonly plate: string;
  private leaked = 0;

  constructor(
    private readonly simulation: Simulation,
    private readonly number: number,
    private readonly driverNumber: number,
    private readonly story: (typeof STORIES)[number],
    private time: number,
  ) {
    this.car = `:car${number + 1}`;
    this.plate = `CAR-${number + 1}`;
  }

  run(odometer: number): void {
    const { simulation, car, plate, story } = this;
    const driver = `Driver ${this.driverNumber}`;
    simulation.emit('Rental', this.time, { car, driver: `:driver${this.driverNumber}` });
    this.drive(CALM_SPEEDS.slice(0, -2));
    if (story === 'reckless') this.driveRecklessly(driver);
    if (story === 'engine') this.warnOfEngine();
    if (story === 'accident') this.crash(driver);
    else this.drive(CALM_SPEEDS.slice(-2));
    this.park();
    simulation.emit('Return', this.after(MINUTE), { car, odometer });
    const due = SERVICE_AT[this.number];
    if (odometer >= due && odometer - KM_PER_TRIP < due) {
      simulation.plant('ServiceDue', this.time, { odometer });
      simulation.plant('Workshop', this.time, { car: plate, job: 'service' });
    }
    this.leaked = 0;
    if (story === 'staff') this.overRev('staff', 0);
    this.stand(true);
  }

  /** It goes right up to the model's limit, which would be too much for a lesser model. */
  private drive(speeds: readonly number[]): void {
    for (const speed of speeds) this.move(speed, this.simulation.between(900, MAX_RPM[this.number]));
  }

  private driveRecklessly(driver: string): void {
    const { simulation, plate: car } = this;
    this.drive([110]);
    simulation.plant('HarshAcceleration', this.time, { car, driver });
    this.overRev(driver, 110);
    this.drive([30]);
    simulation.plant('HarshBraking', this.time, { car, driver });
    simulation.plant('RecklessDriver', this.time, { driver });
  }

  /** Two readings in a row are one incident. */
  private overRev(driver: string, speed: number): void {
    const rpm = MAX_RPM[this.number] + this.simulation.between(1, 800);
    this.move(speed, rpm);
    this.simulation.plant('OverRevving', this.time, { car: this.plate, driver, rpm });
    this.move(speed, rpm + 50);
  }

  private warnOfEngine(): void {
    this.simulation.emit('CheckEngine', this.after(SECOND), { car: this.car });
    this.simulation.plant('Workshop', this.time, { car: this.plate, job: 'engine' });
  }

  private crash(driver: string): void {
    this.simulation.emit('AirbagDeployed', this.after(SECOND), { car: this.car });
    this.drive([0]);
    this.simulation.plant('Accident', this.time, { car: this.plate, driver });
    this.drive([0]);
  }

  /** Every driver is slow with the handbrake, but one never pulls it. */
  private park(): void {
    const { simulation, story, plate } = this;
    this.stand(false);
    if (story === 'handbrake') simulation.plant('RollingAway', this.time + 2 * MINUTE, { car: plate });
    for (let minute = 0; minute < 14; minute++) {
      if (story === 'puncture') this.leaked += LEAK_PER_MINUTE;
      this.stand(story !== 'handbrake' || minute > 5);
    }
    if (story !== 'puncture') return;
    simulation.plant('SlowPuncture', null, { car: NAMESPACE + this.car.slice(1) });
    simulation.plant('Workshop', null, { car: plate, job: 'tyre' });
  }

  private move(speed: number, rpm: number): void {
    this.report(5 * SECOND, { motorOn: true, rpm, speed, handbrake: false, locked: false });
  }

  private stand(handbrake: boolean): void {
    this.report(MINUTE, { motorOn: false, rpm: 0, speed: 0, handbrake, locked: true });
  }

  private report(pause: number, state: Record<string, number | boolean>): void {
    const pressure = (): number => this.simulation.between(238, 242);
    const tyres = {
      frontLeft: pressure(),
      frontRight: pressure(),
      rearLeft: pressure() - this.leaked,
      rearRight: pressure(),
    };
    this.simulation.emit('Telemetry', this.after(pause), { car: this.car, ...state, ...tyres });
  }

  private after(pause: number): number {
    this.time += pause;
    return this.time;
  }
}

export const carRental: Scenario = {
  simulate(simulation, hours) {
    for (let hour = 0; hour < hours; hour++) {
      const drivers = simulation.shuffled([1, 2, 3, 4, 5, 6]);
      for (const [car, story] of simulation.shuffled(STORIES).entries()) {
        const start = START + hour * HOUR + simulation.between(0, 300) * SECOND;
        new Trip(simulation, car, drivers[car], story, start).run(ODOMETER_AT_START + (hour + 1) * KM_PER_TRIP);
      }
    }
  },
  files: (simulation) => ({
    'telemetry.ttl': turtleOf(NAMESPACE, simulation.events('Telemetry', 'AirbagDeployed', 'CheckEngine')),
    'rentals.ttl': turtleOf(NAMESPACE, simulation.events('Rental', 'Return')),
  }),
};
