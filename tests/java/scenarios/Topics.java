import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;

class Topics extends Checks {
    private static JMSContext named(Scene scene, String clientId) throws JMSException {
        JMSContext context = scene.context();
        context.setClientID(clientId);
        return context;
    }

    private static void publish(JMSContext context, String topic, String... texts) {
        for (String text : texts) {
            context.createProducer().setProperty("text", text).send(context.createTopic(topic), text);
        }
    }

    static void anAbsentDurableSubscriberGetsItsCopyOnItsReturn(Scene scene) throws Exception {
        JMSContext casual = scene.context(), first = named(scene, "one"), second = named(scene, "two");
        Topic games = casual.createTopic("games/#");
        JMSConsumer passing = casual.createConsumer(games);
        JMSConsumer staying = first.createDurableConsumer(games, "Sub_1");
        second.createDurableConsumer(games, "Sub_2");
        second.close();

        publish(scene.context(), "games/cricket", "210 for 3");

        Message copy = passing.receiveNoWait();
        equal(List.of("210 for 3", "topic://games/cricket"), List.of(text(copy), copy.getJMSDestination().toString()));
        equal(List.of("210 for 3"), drain(staying));
        equal("1", scene.shown("PENDING", "DISPLAY SBSTATUS('JMS:QM1:two:Sub_2')"));
        scene.ask("crash");
        equal(List.of("210 for 3"), drain(named(scene, "two").createDurableConsumer(games, "Sub_2")));
    }

    static void wildcardsSelectorsAndNoLocalFilter(Scene scene) throws Exception {
        JMSContext context = scene.context();
        JMSConsumer level = context.createConsumer(context.createTopic("a/+"));
        JMSConsumer chosen = context.createConsumer(context.createTopic("a/#"), "text LIKE '%deep'");
        JMSConsumer others = context.createConsumer(context.createTopic("a/b"), null, true);

        publish(context, "a/b", "mine");
        publish(scene.context(), "a/b", "theirs");
        publish(context, "a/b/c", "too deep");

        equal(List.of("mine", "theirs"), drain(level));
        equal(List.of("too deep"), drain(chosen));
        equal(List.of("theirs"), drain(others));
    }

    static void aDurableSubscriptionIsReplacedByANewTopicAndEndedByUnsubscribing(Scene scene) throws Exception {
        JMSContext context = named(scene, "me");
        context.createDurableConsumer(context.createTopic("old"), "S").close();
        publish(context, "old", "stale");

        JMSConsumer consumer = context.createDurableConsumer(context.createTopic("new"), "S");
        publish(context, "new", "fresh");
        equal(List.of("fresh"), drain(consumer));
        consumer.close();

        context.unsubscribe("S");
        refused(2428, () -> context.unsubscribe("S"));
    }

    static void sharersEachGetTheirOwnMessages(Scene scene) throws Exception {
        JMSContext one = scene.context(), other = scene.context();
        Topic topic = one.createTopic("work");
        for (boolean durable : new boolean[] {true, false}) {
            List<JMSConsumer> sharers = new ArrayList<>();
            for (JMSContext context : List.of(one, other)) {
                sharers.add(durable
                    ? context.createSharedDurableConsumer(topic, "S")
                    : context.createSharedConsumer(topic, "S"));
            }
            publish(one, "work", "a", "b", "c");
            equal(List.of("a", "b"), List.of(next(sharers.get(0)), next(sharers.get(1))));
            sharers.get(0).close();
            equal("c", next(sharers.get(1)));
            sharers.get(1).close();
        }

        publish(one, "work", "while away");

        equal(List.of(), drain(one.createSharedConsumer(topic, "S")));
        try (JMSConsumer back = one.createSharedDurableConsumer(topic, "S")) {
            equal(List.of("a", "b", "c", "while away"), drain(back));
        }
        one.unsubscribe("S");
    }

    static void aTemporaryTopicAndADelayedPublicationWork(Scene scene) throws Exception {
        JMSContext context = scene.context();
        TemporaryTopic topic = context.createTemporaryTopic();
        JMSConsumer consumer = context.createConsumer(topic);

        context.createProducer().setDeliveryDelay(600_000).send(topic, "much later");
        context.createProducer().setDeliveryDelay(20).send(topic, "soon");

        equal("soon", next(consumer));
        equal(List.of(), drain(consumer));
    }
}
