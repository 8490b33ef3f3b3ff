import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.mq.jms.MQQueue;
import com.ibm.mq.jms.MQTopic;
import com.ibm.msg.client.wmq.WMQConstants;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Hashtable;
import javax.naming.Context;
import javax.naming.InitialContext;

/** Writes FOLDER/.bindings, a JNDI directory in a file, as IBM's JMSAdmin would. */
class Bind {
    public static void main(String[] arguments) throws Exception {
        if (arguments.length != 2) {
            System.err.println("Usage: Bind FOLDER 'HOST(PORT)'");
            System.exit(2);
        }
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        var settings = new Hashtable<String, String>();
        settings.put(Context.INITIAL_CONTEXT_FACTORY, "com.sun.jndi.fscontext.RefFSContextFactory");
        settings.put(Context.PROVIDER_URL, folder.toUri().toString());

        var factory = new MQConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setConnectionNameList(arguments[1]);
        factory.setChannel("DEV.APP.SVRCONN");

        Context directory = new InitialContext(settings);
        directory.rebind("ConnectionFactory", factory);
        directory.rebind("Queue1", new MQQueue("DEV.QUEUE.1"));
        directory.rebind("AllGames", new MQTopic("games/#"));
        directory.rebind("Cricket", new MQTopic("games/cricket"));
        directory.close();
    }
}
