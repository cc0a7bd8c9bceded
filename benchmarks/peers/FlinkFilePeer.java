import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectReader;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;

/** FlinkPeer's patterns as a whole job: from a JSON Lines file in time order to files, with checkpoints. */
public class FlinkFilePeer {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ObjectReader EVENTS = JSON.readerFor(FlinkPeer.Event.class);

  public static void main(String[] args) throws Exception {
    String workload = args[0];
    Path input = Path.fromLocalFile(new File(args[1])), out = Path.fromLocalFile(new File(args[2]));
    Configuration config = Configuration.fromMap(Map.of(
        "state.backend.type", "hashmap",
        "execution.checkpointing.interval", "5 s",
        "execution.checkpointing.dir", new Path(out, "_checkpoints").toString(),
        "pipeline.object-reuse", "true",
        "pipeline.generic-types", "false", // fail rather than fall back on Kryo
        "jobmanager.bind-host", "127.0.0.1",
        "taskmanager.bind-host", "127.0.0.1",
        "rest.bind-address", "127.0.0.1"));
    var env = StreamExecutionEnvironment.createLocalEnvironment(Integer.parseInt(args[3]), config);
    var lines = FileSource.forRecordStreamFormat(new TextLineInputFormat(), input).build();
    var events = env.fromSource(lines, WatermarkStrategy.noWatermarks(), "events").setParallelism(1)
        .map(FlinkFilePeer::parse).setParallelism(1);
    FlinkPeer.matches(workload, FlinkPeer.timed(events))
        .select((Map<String, List<FlinkPeer.Event>> match) -> JSON.writeValueAsString(match), Types.STRING)
        .sinkTo(FileSink.forRowFormat(out, new SimpleStringEncoder<String>())
            .withBucketAssigner(new BasePathBucketAssigner<>())
            .build());
    env.execute(workload);
  }

  private static FlinkPeer.Event parse(String line) throws IOException {
    return EVENTS.readValue(line);
  }
}
