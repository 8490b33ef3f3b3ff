import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** Given a server's kind, its port and a number of rounds, prints "title TAB rate" lines. */
class Rates {
    private static final int COUNT = 2000;
    private static final int BATCH = 100;
    private static final long PATIENCE_MS = 30_000;
    private static final byte[] BODY = new byte[1024];

    private interface Work {
        void run() throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        new Random(0).nextBytes(BODY);
        ConnectionFactory factory = factory(arguments[0], Integer.parseInt(arguments[1]));
        try (JMSContext single = factory.createContext(JMSContext.AUTO_ACKNOWLEDGE);
             JMSContext batched = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            for (int round = Integer.parseInt(arguments[2]); round > 0; round--) {
                time("Persistent send, one at a time", () -> send(single, PERSISTENT));
                time("Persistent receive, one at a time", () -> receive(single));
                time("Persistent send, 100 a commit", () -> send(batched, PERSISTENT));
                time("Persistent receive, 100 a commit", () -> receive(batched));
                time("Non-persistent send", () -> send(single, NON_PERSISTENT));
                time("Non-persistent receive", () -> receive(single));
                send(batched, NON_PERSISTENT);
                time("Non-persistent listener", () -> listen(single));
                try (JMSConsumer consumer = single.createConsumer(queue(single))) {
                    if (consumer.receiveNoWait() != null) {
                        throw new JMSException("a message is left over");
                    }
                }
            }
        }
    }

    /** Artemis is told to wait for the answer to every send and acknowledgement. */
    private static ConnectionFactory factory(String kind, int port) throws JMSException {
        if (kind.equals("Artemis")) {
            return new ActiveMQConnectionFactory(
                "tcp://127.0.0.1:" + port + "?blockOnAcknowledge=true&blockOnNonDurableSend=true");
        }
        MQConnectionFactory factory = new MQConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setConnectionNameList("127.0.0.1(" + port + ")");
        factory.setChannel("DEV.APP.SVRCONN");
        return factory;
    }

    private static void time(String title, Work work) throws Exception {
        long started = System.nanoTime();
        work.run();
        System.out.println(title + "\t" + COUNT * 1e9 / (System.nanoTime() - started));
    }

    private static void send(JMSContext context, int deliveryMode) throws JMSException {
        JMSProducer producer = context.createProducer().setDeliveryMode(deliveryMode);
        Queue queue = queue(context);
        for (int number = 1; number <= COUNT; number++) {
            BytesMessage message = context.createBytesMessage();
            message.writeBytes(BODY);
            message.setIntProperty("number", number);
            producer.send(queue, message);
            commitIfDue(context, number);
        }
    }

    private static void receive(JMSContext context) throws JMSException {
        try (JMSConsumer consumer = context.createConsumer(queue(context))) {
            for (int number = 1; number <= COUNT; number++) {
                verify(consumer.receive(PATIENCE_MS), number);
                commitIfDue(context, number);
            }
        }
    }

    private static void listen(JMSContext context) throws Exception {
        var finished = new CompletableFuture<Void>();
        int[] heard = {0};
        try (JMSContext own = context.createContext(JMSContext.AUTO_ACKNOWLEDGE)) {
            own.createConsumer(queue(own)).setMessageListener(message -> {
                try {
                    verify(message, ++heard[0]);
                    if (heard[0] == COUNT) {
                        finished.complete(null);
                    }
                } catch (JMSException | RuntimeException failure) {
                    finished.completeExceptionally(failure);
                }
            });
            finished.get(PATIENCE_MS, TimeUnit.MILLISECONDS);
        }
    }

    private static void verify(Message message, int number) throws JMSException {
        if (message == null
                || message.getIntProperty("number") != number
                || !Arrays.equals(message.getBody(byte[].class), BODY)) {
            throw new JMSException("message " + number + " is lost, altered or out of order");
        }
    }

    private static void commitIfDue(JMSContext context, int number) {
        if (context.getTransacted() && number % BATCH == 0) {
            context.commit();
        }
    }

    private static Queue queue(JMSContext context) {
        return context.createQueue("DEV.QUEUE.1");
    }
}
