import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.api.common.eventtime.*;
import org.apache.flink.api.common.functions.*;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.cep.CEP;
import org.apache.flink.cep.PatternStream;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.conditions.*;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;

/**
 * Cepra's five benchmark workloads on Apache Flink, inside one JVM.
 *
 * <p>A first job warms the JVM up. The second is timed from its first event to the closing of its
 * last counter. Flink ends a bounded stream with a final watermark, so compare with a drained run.
 */
public class FlinkPeer {
  private static final long MAX_WARM_UP_EVENTS = 500_000;
  private static final LongAdder detections = new LongAdder();
  private static volatile Clock start, end;

  public static class Event {
    public char type;
    public int key, value;
    public long time;
  }

  public static void main(String[] args) throws Exception {
    String workload = args[0];
    long events = Long.parseLong(args[1]);
    int parallelism = Integer.parseInt(args[2]);
    run(workload, Math.min(events, MAX_WARM_UP_EVENTS), parallelism);
    run(workload, events, parallelism);
    double seconds = (end.wall - start.wall) / 1e9;
    System.out.printf(Locale.ROOT,
        "{\"workload\":\"%s\",\"events\":%d,\"detections\":%d,\"seconds\":%.3f,"
            + "\"eventsPerSecond\":%.0f,\"cpuSeconds\":%.3f}%n",
        workload, events, detections.sum(), seconds, events / seconds, (end.cpu - start.cpu) / 1e9);
  }

  private static void run(String workload, long count, int parallelism) throws Exception {
    Configuration config = Configuration.fromMap(Map.of(
        "state.backend.type", "hashmap",
        "pipeline.object-reuse", "true",
        "pipeline.generic-types", "false", // fail rather than fall back on Kryo
        "taskmanager.memory.network.min", "256m", // enough buffers for 100 shuffles
        "taskmanager.memory.network.max", "256m",
        "jobmanager.bind-host", "127.0.0.1",
        "taskmanager.bind-host", "127.0.0.1",
        "rest.bind-address", "127.0.0.1"));
    var env = StreamExecutionEnvironment.createLocalEnvironment(parallelism, config);
    DataStream<Event> events = timed(env.fromSequence(0, count - 1).setParallelism(1)
        .map(new Generator()).setParallelism(1));
    switch (workload) {
      case "avg" -> average(events);
      case "rules100" -> { for (int i = 0; i < 100; i++) countMatches(pair(events, i)); }
      default -> countMatches(matches(workload, events));
    }
    detections.reset();
    env.execute(workload);
  }

  static DataStream<Event> timed(DataStream<Event> events) {
    return events.assignTimestampsAndWatermarks(WatermarkStrategy
        .<Event>forGenerator(context -> new EverySecond())
        .withTimestampAssigner((e, previous) -> e.time)).setParallelism(1);
  }

  static PatternStream<Event> matches(String workload, DataStream<Event> events) {
    return switch (workload) {
      case "seq3" -> sequence(events, 5, 50, -1);
      case "wide" -> sequence(events, 60, 90, 98);
      case "absence" -> absence(events);
      default -> throw new IllegalArgumentException("Unknown workload: " + workload);
    };
  }

  private static PatternStream<Event> sequence(DataStream<Event> events, int seconds, int aAbove, int cAbove) {
    return detect(events,
        e -> e.type == 'A' && e.value > aAbove || e.type == 'B' || e.type == 'C' && e.value > cAbove,
        Pattern.<Event>begin("a").where(is('A'))
            .followedByAny("b").where(is('B'))
            .followedByAny("c").where(new CAboveA())
            .within(Duration.ofSeconds(seconds)));
  }

  private static PatternStream<Event> absence(DataStream<Event> events) {
    return detect(events, e -> e.type == 'A' || e.type == 'B',
        Pattern.<Event>begin("a").where(is('A'))
            .notFollowedBy("b").where(is('B'))
            .within(Duration.ofSeconds(5)));
  }

  private static PatternStream<Event> pair(DataStream<Event> events, int value) {
    return detect(events, e -> e.value == value && (e.type == 'A' || e.type == 'B'),
        Pattern.<Event>begin("a").where(is('A'))
            .followedByAny("b").where(is('B'))
            .within(Duration.ofSeconds(5)));
  }

  private static void average(DataStream<Event> events) {
    count(events.filter(e -> e.type == 'A').setParallelism(1)
        .keyBy(e -> e.key)
        .window(SlidingEventTimeWindows.of(Duration.ofSeconds(60), Duration.ofSeconds(5)))
        .aggregate(new Average())
        .filter(average -> average > 60));
  }

  /** Conditions on a single event are tested before the shuffle, where dropping it costs least. */
  private static PatternStream<Event> detect(
      DataStream<Event> events, FilterFunction<Event> relevant, Pattern<Event, Event> pattern) {
    return CEP.pattern(events.filter(relevant).setParallelism(1).keyBy(e -> e.key), pattern);
  }

  private static void countMatches(PatternStream<Event> matches) {
    count(matches.select((Map<String, List<Event>> match) -> true, Types.BOOLEAN));
  }

  private static <T> void count(DataStream<T> results) {
    results.filter(new Counter<>()).sinkTo(new DiscardingSink<>());
  }

  private static SimpleCondition<Event> is(char type) {
    return SimpleCondition.of(e -> e.type == type);
  }

  private static class CAboveA extends IterativeCondition<Event> {
    @Override public boolean filter(Event c, Context<Event> match) throws Exception {
      return c.type == 'C' && c.value > match.getEventsForPattern("a").iterator().next().value;
    }
  }

  /** The accumulator is {sum, count}. */
  private static class Average implements AggregateFunction<Event, long[], Double> {
    @Override public long[] createAccumulator() { return new long[2]; }
    @Override public long[] add(Event e, long[] a) { a[0] += e.value; a[1]++; return a; }
    @Override public long[] merge(long[] a, long[] b) { return new long[] {a[0] + b[0], a[1] + b[1]}; }
    @Override public Double getResult(long[] a) { return (double) a[0] / a[1]; }
  }

  private static class Generator implements MapFunction<Long, Event> {
    private int state = 1;

    @Override public Event map(Long time) {
      if (time == 0) start = Clock.now();
      Event e = new Event();
      e.type = "ABCD".charAt(draw() % 4);
      e.key = draw() % 1000;
      e.value = draw() % 100;
      e.time = time;
      return e;
    }

    private int draw() {
      state = state * 1664525 + 1013904223;
      return state >>> 8;
    }
  }

  /** A watermark for each second of event time, so that the work does not depend on the machine. */
  private static class EverySecond implements WatermarkGenerator<Event> {
    @Override public void onEvent(Event e, long time, WatermarkOutput output) {
      if (time % 1000 == 999) output.emitWatermark(new Watermark(time));
    }

    @Override public void onPeriodicEmit(WatermarkOutput output) {}
  }

  private static class Counter<T> extends RichFilterFunction<T> {
    @Override public boolean filter(T result) { detections.increment(); return false; }
    @Override public void close() { end = Clock.now(); }
  }

  private record Clock(long wall, long cpu) {
    static Clock now() {
      var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
      return new Clock(System.nanoTime(), system.getProcessCpuTime());
    }
  }
}
