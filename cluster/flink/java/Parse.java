package cepra;

import java.nio.charset.StandardCharsets;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Has Node read a piece of the input, and sends each batch to its shard, stamped with when it is due. */
final class Parse extends NodeOperator<Tuple2<Integer, byte[]>>
    implements OneInputStreamOperator<String, Tuple2<Integer, byte[]>> {
  Parse(String node) {
    super(node);
  }

  @Override
  public void processElement(StreamRecord<String> piece) throws Exception {
    byte[] request = piece.getValue().getBytes(StandardCharsets.UTF_8);
    child.ask(NodeChild.PARSE, 0, piece.hasTimestamp() ? piece.getTimestamp() : 0, request, (tag, shard, due, body) -> {
      if (tag == NodeChild.BATCH) output.collect(new StreamRecord<>(Tuple2.of(shard, body), due));
      else putAside(tag, body);
    });
  }
}
